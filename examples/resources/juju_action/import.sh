# The model's UUID or name, and the ID of a task that has run. The action does not run again.
# The resource's own ID, such as prod:db:backup:12, works too.
terraform import juju_action.backup prod:12
