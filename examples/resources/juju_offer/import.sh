# The ID is the offer's URL.
terraform import juju_offer.postgresql admin/databases.postgresql
