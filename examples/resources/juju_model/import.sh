# The ID is the model's UUID, its name, or OWNER/NAME.
terraform import juju_model.development development
