package main

import (
	"context"
	"io"
	"io/fs"
	"testing"
	"time"

	"flakeboard/collect"
	"flakeboard/content"
	"flakeboard/render"
	"flakeboard/themes"
)

// hasType compiles only if its arguments can be assigned to a T.
func hasType[T any](...T) {}

// This test fails by not compiling. Never edit it to follow a rename.
func TestReleasedGoNamesKeepTheirTypes(t *testing.T) {
	hasType[func(context.Context, collect.Options) (collect.Summary, error)](collect.Run)
	var collectOptions collect.Options
	hasType[*string](&collectOptions.Config)
	hasType[*time.Duration](&collectOptions.MaxTime)
	hasType[*io.Writer](&collectOptions.Log)
	var collected collect.Summary
	hasType[*string](&collected.Store)
	hasType[*int](&collected.Builds, &collected.Failures, &collected.Issues)
	hasType[*[]string](&collected.LeftOut)

	hasType[func(context.Context, render.Options) (render.Summary, error)](render.Site)
	var renderOptions render.Options
	hasType[*string](&renderOptions.Config, &renderOptions.Output)
	hasType[*time.Time](&renderOptions.AsOf)
	hasType[*io.Writer](&renderOptions.Log)
	var rendered render.Summary
	hasType[*string](&rendered.Output)
	hasType[*int](&rendered.Written, &rendered.Unchanged, &rendered.Removed, &rendered.RecentWeeks)
	hasType[*[]render.Flake](&rendered.Worst)
	hasType[*bool](&rendered.StaticCharts)
	var worst render.Flake
	hasType[*string](&worst.Test, &worst.Status, &worst.Page)
	hasType[*[]string](&worst.Platforms)
	hasType[*int](&worst.Flaky, &worst.Runs, &worst.RedBuilds, &worst.OtherTests, &worst.FailedBuilds)

	hasType[func(io.Writer, render.DraftOptions) error](render.Drafts)
	var draftOptions render.DraftOptions
	hasType[*render.Options](&draftOptions.Options)
	hasType[*string](&draftOptions.Config)
	hasType[*bool](&draftOptions.JSON)
	hasType[*[]string](&draftOptions.Tests, &draftOptions.Builders)
	hasType[*time.Time](&draftOptions.Since)

	hasType[func() fs.FS](themes.Default, content.Standard)
	if _, err := fs.Stat(content.Standard(), "reading-the-numbers.md"); err != nil {
		t.Error(err)
	}
}

func TestReleasedThemeFilesStay(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		names := r.list(t, "assets")
		for name := range r.read(t, "theme") {
			if !r.isOptional(t, name) && !isOfSignaturePages(name) {
				names = append(names, name)
			}
		}
		for _, name := range names {
			if _, err := fs.Stat(themes.Default(), name); err != nil {
				t.Error(err)
			}
		}
	})
}
