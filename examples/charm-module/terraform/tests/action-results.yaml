guestbook-k8s:
  get-admin-password:
    results:
      password: correct-horse
