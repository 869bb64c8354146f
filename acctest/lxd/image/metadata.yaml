architecture: x86_64
creation_date: 1
templates:
  /var/lib/cloud/seed/nocloud/meta-data: {when: [create], template: meta-data.tpl}
  /var/lib/cloud/seed/nocloud/user-data: {when: [create], template: user-data.tpl}
  /etc/hostname: {when: [create], template: hostname.tpl}
  /etc/hosts: {when: [create], template: hosts.tpl}
