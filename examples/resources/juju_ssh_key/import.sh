# The ID is sshkey:MODEL:KEY. MODEL is the model's name or UUID.
# KEY is the key's MD5 fingerprint or its comment.
terraform import juju_ssh_key.operator sshkey:shop:operator@example.test
