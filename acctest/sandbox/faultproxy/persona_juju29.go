package faultproxy

// Juju29 offers only the facade versions of a late Juju 2.9.
func Juju29() Persona {
	return Persona{ServerVersion: "2.9.49", MaxVersions: map[string]int{
		"Application": 15, "ApplicationOffers": 4, "Charms": 5, "Client": 6, "Controller": 11,
		"MachineManager": 9, "ModelManager": 9, "SSHClient": 4, "SecretBackends": -1, "Secrets": 1, "Storage": 6,
	}}
}
