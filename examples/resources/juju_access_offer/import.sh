# The ID is the offer's URL. Every user's access is imported, except that of the model's owner, that
# of the provider's own user, and the default read access of everyone@external.
terraform import juju_access_offer.database admin/data.postgresql
