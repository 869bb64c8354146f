package export

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-juju/juju/canon"
)

func (w *modelWriter) writeApplications() {
	for _, app := range w.model.applications {
		w.writeApplication(app, w.applications[app.name])
	}
}

func (w *modelWriter) writeApplication(app *application, at address) {
	resource := w.inModel(applicationsFile, at, w.importID(app.name))
	resource.setText("name", app.name)
	resource.setText("constraints", app.constraints)
	if app.trust {
		resource.set("trust", reference("true"))
	}
	w.writeUnits(resource, app, at)
	ignored := w.writeCharm(resource.block("charm"), app.charm, at)
	resource.set("config", w.textMap(at, app.options, w.withReferences))
	ignored = append(ignored, w.writeResources(resource, app, at)...)
	resource.set("storage_directives", object(app.stores, func(_ string, d canon.StorageDirective) expression {
		return w.directive(d)
	}))
	resource.set("endpoint_bindings", listOf(slices.Sorted(maps.Keys(app.bindings)), func(endpoint string) expression {
		return binding(endpoint, template(nameOf(w.spaces, app.bindings[endpoint])))
	}))
	ignored = append(ignored, w.writeExpose(resource, app.exposure, at)...)
	dependOn(resource, w.subnetsOf(slices.Concat(app.bindings.Spaces(), canon.ConstraintsSpaces(app.constraints))))
	ignoreChanges(resource, ignored...)
}

// writeUnits gives a number only where the machines do not imply it.
func (w *modelWriter) writeUnits(resource *body, app *application, at address) {
	machines := slices.Compact(slices.Clone(w.machines[app.name]))
	if len(machines) < len(w.machines[app.name]) {
		w.notes.add(at.String(), "several of its units share a machine, which `machines` cannot express; "+
			"if Terraform creates the application, the extra units get machines of their own")
	}
	if app.units != nil && *app.units != max(len(machines), 1) {
		resource.set("units", number(*app.units))
	}
	resource.set("machines", listOf(machines, func(machine address) expression { return machine.attribute("machine_id") }))
}

func (w *modelWriter) writeCharm(block *body, source charmSource, at address) (ignored []expression) {
	block.setText("name", source.name)
	switch {
	case source.uploaded:
		// Without a path, the name would stand for somebody else's charm in Charmhub.
		path := w.variable([]string{at.name, "charm"}, "The path of the local charm of "+at.String()+". Only creating it needs this.",
			reference("string"), quoted(source.name+".charm"))
		block.set("path", path)
		ignored = append(ignored, reference("charm[0]", "path"))
		w.notes.add(at.String(), "its charm is a local one; for Terraform to create the application, set %s", path.Bytes())
	case source.path != "":
		block.set("path", w.filePath(source.path))
	}
	block.setText("channel", source.channel)
	if source.revision != nil {
		block.set("revision", number(*source.revision))
	}
	block.setText("base", source.base)
	return ignored
}

func (w *modelWriter) writeResources(resource *body, app *application, at address) (ignored []expression) {
	resource.set("resources", object(app.resources, func(name string, source resourceSource) expression {
		switch {
		case source.path != "":
			return w.filePath(source.path)
		case !source.uploaded:
			return mapValue(source.pin)
		}
		// With null, a new application would quietly get the resource that Charmhub has.
		upload := w.variable([]string{at.name, "resource", name},
			"The file or the image for resource "+name+" of "+at.String()+". Only creating it needs this.", reference("string"), quoted(""))
		ignored = append(ignored, slices.Concat(
			reference("resources"), expression{token(hclsyntax.TokenOBrack, "[")},
			quoted(name), expression{token(hclsyntax.TokenCBrack, "]")}))
		w.notes.add(at.String(), "resource %q was uploaded; for Terraform to create the application, set %s", name, upload.Bytes())
		return upload
	}))
	return ignored
}

// writeExpose writes the first rule, since an application takes only one. Applying that alone would close the other ports.
func (w *modelWriter) writeExpose(resource *body, rules []canon.Exposure, at address) (ignored []expression) {
	if len(rules) == 0 {
		return nil
	}
	var spaces []part
	text := ""
	for i, space := range canon.List(rules[0].Spaces) {
		if i > 0 {
			text += ","
		}
		if name := nameOf(w.spaces, space); name.ref == nil {
			text += space
		} else {
			spaces, text = append(spaces, part{text: text}, name), ""
		}
	}
	block := resource.block("expose")
	block.setText("endpoints", rules[0].Endpoints)
	if rules[0].Spaces != "" {
		block.set("spaces", template(append(spaces, part{text: text})...))
	}
	block.setText("cidrs", rules[0].CIDRs)
	for _, rule := range rules[1:] {
		w.notes.add(at.String(), "`expose` takes one rule, so the one that opens %s to %s is left out; an imported application keeps it",
			rule.Endpoints, cmp.Or(joinList(rule.Spaces, rule.CIDRs), "everybody"))
		ignored = []expression{reference("expose")}
	}
	return ignored
}
