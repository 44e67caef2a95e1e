package rules

import (
	"slices"
	"strings"

	"yesman/internal/guard/simple"
	"yesman/internal/guard/words"
)

var cloudDeletes = newPhrases(func() rows {
	return rows{
		"terraform tofu terragrunt": {"destroy", "run-all|run destroy", "apply -destroy|--destroy", "run-all apply -destroy"},
		"pulumi":                    {"destroy|down", "stack rm"},
		"cdk aws-cdk cdktf":         {"destroy"},
		"serverless sls sst":        {"remove"},
		"sam amplify":               {"delete", "env remove"},
		"azd":                       {"down"},
		"eb":                        {"terminate"},
		"aws": {
			"s3 rb|rm", "s3 sync * s3://* --delete",
			"* delete-*|terminate-*|batch-delete-*|deregister-*|purge-*|schedule-key-deletion|close-account !delete-message*|delete-tags|help",
		},
		"gsutil":  {"rm|rb", "rsync * gs://* -d !-n"},
		"gcloud":  {"... delete|destroy !config|help", "storage rm", "storage rsync --delete-unmatched-destination-objects"},
		"bq":      {"rm"},
		"az":      {"... delete|delete-batch|purge !-h|config|extension"},
		"azcopy":  {"remove|rm"},
		"s3cmd":   {"rb|rm|del"},
		"mc":      {"rb|rm"},
		"rclone":  {"purge|delete !-n"},
		"helm":    {"uninstall|delete|del|un"},
		"flux":    {"uninstall|delete"},
		"argocd":  {"* delete"},
		"gh glab": {"repo delete"},

		"kubectl oc k eksctl kops":               {"delete"},
		"helmfile":                               {"destroy|delete"},
		"heroku":                                 {"destroy|*:destroy"},
		"fly flyctl":                             {"destroy", "* destroy|delete"},
		"vercel":                                 {"remove|rm", "project|projects|domains|dns remove|rm"},
		"netlify netlify-cli ntl":                {"sites:delete"},
		"firebase firebase-tools":                {"*:delete|database:remove|hosting:disable !hosting:channel:delete"},
		"wrangler":                               {"... delete !--local"},
		"railway":                                {"delete|down", "* delete"},
		"supabase neon neonctl":                  {"projects|branches|functions|databases delete"},
		"doctl hcloud linode-cli scw vultr-cli":  {"... delete|rm|destroy|terminate"},
		"oci openstack ibmcloud civo render exo": {"... delete|terminate"},
	}
})

// cloudRemovers are the cmdlets of the Azure and AWS modules that delete a resource.
const cloudRemovers words.List = `remove-az* remove-s3* remove-ec2* remove-rds* remove-cfn* remove-ddb* remove-eks* remove-ecs* remove-ecr*
	remove-lm* remove-iam* remove-gcs* remove-gce*`

// DestroyCloud holds the deletion of cloud or cluster resources.
func DestroyCloud(c *command) string {
	cmdlet := strings.HasPrefix(c.Name, "remove-") && cloudRemovers.Matches(c.Name) && c.Name != "remove-azcontext" && !c.Rehearses()
	api := c.Name == "gh" && c.HasArg("api") && c.HasArg("delete") && slices.ContainsFunc(c.Args, isRepositoryURL)
	return reasonIf(cmdlet || api || cloudDeletes.match(c) && !deletesPodsByName(c), "deletes cloud or cluster resources", c)
}

func isRepositoryURL(w word) bool {
	path := strings.Trim(w.Text, "/")
	return strings.HasPrefix(path, "repos/") && strings.Count(path, "/") == 2
}

// deletesPodsByName reports whether kubectl deletes only named pods or jobs, which is how one restarts them.
func deletesPodsByName(c *command) bool {
	o := simple.Parse(c.Args, "-n --namespace --context --kubeconfig --grace-period --timeout -l --selector --field-selector -f --filename -k -o")
	if !words.List("kubectl oc k").Has(c.Name) || o.Operand(0) != "delete" || len(o.Operands) < 2 ||
		o.Has("--all -A --all-namespaces -l --selector --field-selector -f --filename -k") {
		return false
	}
	const kinds words.List = "pod pods po job jobs job.batch jobs.batch"
	if kinds.Has(o.Operand(1)) {
		return len(o.Operands) > 2
	}
	return !slices.ContainsFunc(o.After(1), func(w word) bool {
		kind, _, named := strings.Cut(w.Text, "/")
		return !named || !kinds.Has(kind)
	})
}
