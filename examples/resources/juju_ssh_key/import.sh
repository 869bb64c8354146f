# The model's name or UUID, then the key's MD5 fingerprint or its comment.
terraform import juju_ssh_key.operator sshkey:shop:operator@example.test
