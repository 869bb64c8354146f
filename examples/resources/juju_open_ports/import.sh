# The ID is MODEL:APPLICATION:PORTS. MODEL is the model's name or UUID.
# Only these ports are managed. The application's other ports are left as they are.
terraform import juju_open_ports.host prod:host:80,443/tcp,8000-8010/udp,icmp
