# Takes every grant but the model owner's, your own, and the read of everyone@external.
terraform import juju_access_offer.database admin/data.postgresql
