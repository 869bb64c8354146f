# The model's UUID or name, and the ID of a task that has run. The action does not run again.
terraform import juju_action.backup prod:12
