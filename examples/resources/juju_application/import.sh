# The model's UUID or name, and the application's name.
terraform import juju_application.database development:database
