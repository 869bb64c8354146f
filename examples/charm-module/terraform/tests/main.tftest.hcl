run "setup" {
  module {
    source = "./tests/setup"
  }
}

run "deploy" {
  variables {
    model_uuid = run.setup.model_uuid
    database   = run.setup.database
  }

  assert {
    condition     = juju_application.guestbook.model_type == "caas"
    error_message = "The application is not on Kubernetes."
  }

  assert {
    condition     = output.admin_password == "correct-horse"
    error_message = "The output is not the password that the action returned."
  }
}

run "change" {
  variables {
    model_uuid = run.setup.model_uuid
    database   = run.setup.database
    config     = { title = "Visitors" }
    units      = 3
  }

  assert {
    condition     = length(juju_application.guestbook.unit_numbers) == 3
    error_message = "The application was not scaled."
  }
}
