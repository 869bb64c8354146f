// Command store serves a real controller what it would otherwise fetch from
// the internet: charms, by Charmhub's protocol, agents, under /agents, and
// container images. Its arguments are the folders of charms.
package main

import (
	"errors"
	"flag"
	"log"
	"net/http"
	"os"
	"time"

	"terraform-provider-juju/acctest/sandbox/charmhub"
)

func main() {
	listen := flag.String("listen", "127.0.0.1:8080", "`address` to serve on")
	agents := flag.String("agents", "", "`folder` of agent archives and their index")
	images := flag.String("images", "", "`folder` of container images")
	flag.Parse()
	log.SetPrefix("store: ")
	log.Fatal(serve(*listen, flag.Args(), *agents, *images))
}

func serve(address string, charms []string, agents, images string) error {
	if len(charms) == 0 {
		return errors.New("name at least one folder of charms")
	}
	hub, err := charmhub.New(charms...)
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.Handle("/", hub)
	if images != "" {
		mux.Handle("/v2", withRegistry(os.DirFS(images), hub))
		mux.Handle("/v2/", withRegistry(os.DirFS(images), hub))
	}
	if agents != "" {
		mux.Handle("GET /agents/", http.StripPrefix("/agents", http.FileServer(http.Dir(agents))))
	}
	log.Printf("serving on http://%s", address)
	server := http.Server{Addr: address, Handler: logged(mux), ReadHeaderTimeout: time.Minute}
	return server.ListenAndServe()
}

func logged(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		log.Printf("%s %q", r.Method, r.URL.Path)
		next.ServeHTTP(w, r)
	})
}
