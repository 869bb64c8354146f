# The model's UUID or name, and the application's name.
# The import records the storage directives, and each resource that is held at another revision than its channel's.
# Such a pin lasts through refreshes, even if `resources` leaves it out. Set it to null there to drop it.
terraform import juju_application.database development:database
