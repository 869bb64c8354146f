package agents

import (
	"crypto/sha256"
	"fmt"

	"github.com/juju/charm/v12"
	"github.com/juju/errors"
	"github.com/juju/juju/state"
)

// application is what the agents remember of one, to spare reading it again.
type application struct {
	charmURL string // once it is downloaded
	daemon   bool
	service  bool
	evicted  bool
	// memory is the limit in the StatefulSet, in MiB, and 0 if it has none.
	memory  uint64
	units   map[string]*unit    // those that have started
	volumes map[string][]string // the IDs of each pod's volumes, which outlast it
}

func (m *model) application(name string) *application {
	if m.applications[name] == nil {
		m.applications[name] = &application{units: map[string]*unit{}, volumes: map[string][]string{}}
	}
	return m.applications[name]
}

func (m *model) stepApplication(name string) error {
	app, err := m.st.Application(name)
	if err != nil {
		return err
	}
	if app.Life() != state.Alive {
		if m.isKubernetes() && app.UnitCount() == 0 && app.RelationCount() == 0 {
			return app.ClearResources()
		}
		return nil
	}
	if err := m.download(app); err != nil || !m.isKubernetes() {
		return err
	}
	return m.stepStatefulSet(app)
}

// forgetApplication runs when one is removed. Its name may be used again.
func (m *model) forgetApplication(name string) {
	delete(m.applications, name)
	m.elect(name)
}

// download finishes what a deployment or a refresh began, and tells the units.
func (m *model) download(app *state.Application) error {
	known := m.application(app.Name())
	url, _ := app.CharmURL()
	origin := app.CharmOrigin()
	unidentified := origin.Source == "charm-hub" && (origin.ID == "" || origin.Hash == "")
	if *url == known.charmURL && !unidentified {
		return nil
	}
	ch, _, err := app.Charm()
	if err != nil {
		return err
	}
	if unidentified || !ch.IsUploaded() {
		if err := m.fetch(app, ch); err != nil {
			return err
		}
	}
	deployment := ch.Meta().Deployment
	known.charmURL, known.daemon = *url, deployment != nil && deployment.DeploymentType == charm.DeploymentDaemon
	for name := range known.units {
		m.touch(unitKind, name)
	}
	m.release(task{applicationKind, app.Name()})
	return nil
}

func (m *model) fetch(app *state.Application, ch *state.Charm) error {
	url, err := charm.ParseURL(ch.URL())
	if err != nil {
		return err
	}
	id, data, err := m.agents.Charms.Archive(url.Name, url.Revision)
	if err != nil {
		return errors.Annotatef(err, "downloading %s", url)
	}
	hash := fmt.Sprintf("%x", sha256.Sum256(data))
	if !ch.IsUploaded() {
		archive, err := charm.ReadCharmArchiveBytes(data)
		if err != nil {
			return errors.Annotatef(err, "reading %s", url)
		}
		// No agent fetches the archive, so it is not stored.
		info := state.CharmInfo{Charm: archive, ID: ch.URL(), StoragePath: "charms/" + hash, SHA256: hash, Version: archive.Version()}
		if _, err := m.st.UpdateUploadedCharm(info); err != nil {
			return err
		}
	}
	return app.SetDownloadedIDAndHash(id, hash)
}
