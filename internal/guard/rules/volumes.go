package rules

var volumeDeletes = newPhrases(func() rows {
	return rows{
		"docker podman nerdctl finch": {
			"compose down " + volumesFlag, "volume rm|remove|prune", "system prune --volumes|--volumes=true", "system reset", "machine reset|rm",
		},
		"docker-compose podman-compose sail": {"down " + volumesFlag},
		"supabase":                           {"stop --no-backup"},

		// These delete the virtual machine in which the volumes lie.
		"colima":     {"delete"},
		"orb orbctl": {"reset"},
		"rdctl":      {"factory-reset", "reset --factory|--vm"},
	}
})

const volumesFlag = "-v|--volumes|--volume|--volumes=true|-vt*"

// DeleteVolumes holds the deletion of container volumes, where no checkpoint reaches.
func DeleteVolumes(c *command) string {
	return reasonIf(volumeDeletes.match(c), "deletes container volumes with the data in them", c)
}
