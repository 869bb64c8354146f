# The ID is MODEL:APPLICATION. MODEL is the model's name or UUID.
# Import also records the storage directives, and each charm resource that is at a different revision
# from the one in its channel. Such a resource stays pinned when the charm is refreshed, even if
# `resources` does not mention it. To unpin it, set it to null in `resources`.
terraform import juju_application.database development:database
