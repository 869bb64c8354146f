# The offer's URL.
terraform import juju_offer.postgresql admin/databases.postgresql
