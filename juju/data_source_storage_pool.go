package juju

func init() { dataSources["juju_storage_pool"] = dataSourceStoragePool }

func dataSourceStoragePool() *dataSource {
	return &dataSource{
		Kind: "storage pool", Name: nameAt("name"), InModel: true,
		Description: "A storage pool that exists.",
		Schema: attributes{
			"name":             text("The pool's name.", required),
			"storage_provider": text("Where the storage comes from.", computed),
			"attributes":       textMap("The pool's settings.", computed),
		},
		Read: readStoragePool,
	}
}
