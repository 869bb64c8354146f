instance-id: {{ container.name }}
