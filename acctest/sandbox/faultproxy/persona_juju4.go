package faultproxy

// Juju4 logs clients in as Juju 4 does, with facade versions that a 3.6 client lacks.
func Juju4() Persona {
	return Persona{
		ServerVersion: "4.0.0",
		MaxVersions:   map[string]int{"AllWatcher": -1},
		OnlyVersions:  map[string]int{"MachineManager": 11, "ModelManager": 11},
	}
}
