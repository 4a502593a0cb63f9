package main

import (
	"github.com/spf13/cobra"

	"flakeboard/internal/config"
	"flakeboard/internal/report/check"
	"flakeboard/internal/source/published"
)

// openPublishedSite opens the gate for --site. A site.toml is read only if --config names it, and only for its masks.
func openPublishedSite(command *cobra.Command, address string) (*check.Gate, error) {
	if address == "" {
		return nil, usagef("--site is empty; give the site's address or folder")
	}
	var site check.Site
	if command.Flags().Changed("config") {
		local, err := config.Load(configPath(command))
		if err != nil {
			return nil, err
		}
		site.Masks = local.FailureOutput.Mask
	}
	files, err := published.Open(command.Context(), address, check.Folder, check.MaxFileSize)
	if err != nil {
		return nil, usagef("--site: %v", err)
	}
	site.Address, site.IsFolder, site.Files = files.Address, files.IsFolder(), files
	return check.OpenSite(site)
}
