# The model's UUID or name, the application, and the ports to manage. Its other ports are left alone.
terraform import juju_open_ports.host prod:host:80,443/tcp,8000-8010/udp,icmp
