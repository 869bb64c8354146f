resource "juju_cloud" "private" {
  name       = "private"
  type       = "openstack"
  auth_types = ["userpass"]
  endpoint   = "https://keystone.example.test:5000/v3"

  regions = [
    { name = "east" },
    { name = "west", endpoint = "https://keystone.west.example.test:5000/v3" },
  ]
}
