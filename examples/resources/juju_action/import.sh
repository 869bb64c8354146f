# The ID is MODEL:TASK_ID. MODEL is the model's name or UUID. The action does not run again.
# The resource's own ID, such as prod:db:backup:12, works too.
terraform import juju_action.backup prod:12
