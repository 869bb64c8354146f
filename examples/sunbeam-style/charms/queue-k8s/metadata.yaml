name: queue-k8s
summary: A message queue
description: A stand-in with the endpoints and options of the real thing, and no workload.
containers:
  workload: {resource: image}
resources:
  image: {type: oci-image, description: The workload}
provides:
  amqp: {interface: amqp}
storage:
  data: {type: filesystem}
