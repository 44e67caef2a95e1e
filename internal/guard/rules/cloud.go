package rules

import (
	"slices"
	"strings"

	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

// cloudTools are held by this rule for any verb that destroys.
const cloudTools wordlist.List = `terraform tofu terragrunt pulumi cdk aws-cdk cdktf sam amplify eb aws gcloud gsutil bq az azcopy s3cmd mc rclone flux argocd
	kubectl oc k eksctl kops helm helmfile heroku fly flyctl vercel netlify netlify-cli ntl firebase firebase-tools wrangler railway supabase neon neonctl
	doctl hcloud linode-cli scw vultr-cli oci openstack ibmcloud civo render exo`

// cloudDeletes are the deletes that are said in other words.
var cloudDeletes = newPhrases(func() rows {
	return rows{
		"pulumi azd railway":        {"down"},
		"serverless sls sst vercel": {"remove|rm"},
		"aws":                       {"s3 rb|rm", "s3 sync * s3://* --delete", "* schedule-key-deletion|close-account"},
		"gsutil":                    {"rm|rb", "rsync * gs://* -d !-n"},
		"gcloud":                    {"storage rsync --delete-unmatched-destination-objects"},
		"bq azcopy s3cmd mc":        {"rb|rm|remove"},
		"helm":                      {"uninstall|un"},
		"flux":                      {"uninstall"},
		"gh glab":                   {"repo delete"},
		"hdfs hadoop":               {"-rm|-rmr"},
		"amplify":                   {"env remove"},
		"firebase firebase-tools":   {"hosting:disable"},
	}
})

// cloudRemovers are the cmdlets of the Azure and AWS modules that delete a resource.
const cloudRemovers wordlist.List = `remove-az* remove-s3* remove-ec2* remove-rds* remove-cfn* remove-ddb* remove-eks* remove-ecs* remove-ecr*
	remove-lm* remove-iam* remove-gcs* remove-gce*`

// DestroyCloud holds the deletion of cloud or cluster resources.
func DestroyCloud(c *command) string {
	deletes := cloudCmdlet(c) || isRepositoryRequest(c) || cloudDeletes.match(c) || cloudVerb(c)
	return reasonIf(deletes && !deletesOnlyPods(c) && !onThisMachine(c), "deletes cloud or cluster resources", c)
}

func cloudCmdlet(c *command) bool {
	return strings.HasPrefix(c.Name, "remove-") && cloudRemovers.Matches(c.Name) && c.Name != "remove-azcontext" && !c.Rehearses()
}

func cloudVerb(c *command) bool {
	if !cloudTools.Has(c.Name) || c.Delegates || c.Rehearses() || c.HasArg("help") || c.Name == "az" && c.HasArg("-h") || c.Name == "rclone" && c.HasArg("-n") {
		return false
	}
	stops, options := asking+" "+trying, c.Args
	if wordlist.List("aws az gcloud").Has(c.Name) {
		stops = asking
	}
	if c.HasArg("sync rsync") { // What a mirror deletes depends on its direction.
		options = nil
	}
	s, found := said(subcommands(c.Args), options, destroying+" rm remove", stops)
	switch {
	case !found, s.passes("cache context config alias plugin extension tag label message channel session"), s.verb == "revoke":
		return false
	case s.verb == "rm" || s.verb == "remove":
		return among(s.object, lasting+" dns") && c.Name != "helm"
	}
	return true
}

// deletesOnlyPods reports whether kubectl deletes only pods or jobs that it picks by name or label, which is how one restarts them.
func deletesOnlyPods(c *command) bool {
	o := shell.Parse(c.Args, "-n --namespace --context --kubeconfig --grace-period --timeout -l --selector --field-selector -f --filename -k -o")
	if !wordlist.List("kubectl oc k").Has(c.Name) || o.Operand(0) != "delete" || len(o.Operands) < 2 ||
		o.Has("--all -A --all-namespaces -f --filename -k") {
		return false
	}
	const kinds wordlist.List = "pod pods po job jobs job.batch jobs.batch"
	if kinds.Has(o.Operand(1)) {
		return len(o.Operands) > 2 || o.Has("-l --selector --field-selector")
	}
	return !slices.ContainsFunc(o.After(1), func(w word) bool {
		kind, _, named := strings.Cut(w.Text, "/")
		return !named || !kinds.Has(kind)
	})
}
