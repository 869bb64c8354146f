// Command sweep removes what the acceptance tests left on an existing controller.
package main

import (
	"context"
	"fmt"
	"log"
	"time"

	"terraform-provider-juju/acctest/harness"
	"terraform-provider-juju/acctest/harness/admin"
)

func main() {
	log.SetFlags(0)
	if err := sweep(); err != nil {
		log.Fatal("Cannot sweep: ", err)
	}
}

func sweep() error {
	account, err := admin.ExistingAccount()
	if err != nil {
		return err
	}
	controller := admin.New(account)
	defer controller.Close()
	ctx, cancel := context.WithTimeout(context.Background(), 15*time.Minute)
	defer cancel()
	removed, err := controller.Sweep(ctx, harness.Prefix)
	for _, object := range removed {
		fmt.Println("Removed", object)
	}
	if err == nil {
		fmt.Printf("Nothing named %s* is left.\n", harness.Prefix)
	}
	return err
}
