package view

import "slices"

// Menu lists the generated pages that the menu leads to. It has seven entries at most.
func (v *View) Menu() []Link {
	menu := []Link{{"Overview", FrontPath}, {"Tests", testsPath}, {"Platforms", platformsPath}, {"Issues", issuesPath}}
	if v.Builds > 0 {
		menu = []Link{
			{"Overview", FrontPath}, {"Causes", causesPath}, {"Tests", testsPath},
			{"Builders", buildersPath}, {"Issues", issuesPath}, {"Trends", trendsPath},
		}
	}
	switch {
	case len(v.Owners) > 0:
		return append(menu, Link{"Owners", ownersPath})
	case len(v.quarantine.Listed)+len(v.quarantine.Releasable) > 0:
		return append(menu, Link{"Quarantine", quarantinePath})
	}
	return menu
}

// MenuEntry returns the path of the menu entry that is marked on a page. A section that has no entry of its own
// belongs under another entry. For example, Weeks belongs under Trends.
func (v *View) MenuEntry(page Page) string {
	if slices.ContainsFunc(v.Menu(), func(entry Link) bool { return entry.Path == page.Section }) {
		return page.Section
	}
	switch page.Section {
	case platformsPath:
		return buildersPath
	case weeksPath:
		return trendsPath
	case quarantinePath:
		return testsPath
	}
	return page.Section
}
