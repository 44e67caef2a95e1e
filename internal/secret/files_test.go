package secret

import "testing"

func TestKnowsFilesOfSecretsAndTheirCopies(t *testing.T) {
	for _, file := range []string{
		".env", ".ENV", "api/.env.production", ".env.bak", ".env~", "#.env#", ".env-prod", ".env_old", ".env2", ".env copy", "prod.env", "prod.env.bak",
		".envrc", ".dev.vars", ".dev.vars.staging", ".streamlit/secrets.toml", "secrets.prod.yaml", "app-secrets.json", "secrets.toml~", "k8s/secret.yml",
		"terraform.tfvars", "prod.auto.tfvars.json", "terraform.tfstate.backup", "terraform.tfstate.1700000000.backup", ".npmrc.2026-01-31",
		"credentials (1).json", ".aws/credentials", `C:\Users\dev\.aws\credentials`, "/home/dev/.aws/sso/cache/a.json", "serviceAccountKey.json",
		"deploy/id_ed25519", ".ssh/work", "tls/server.key", "tls/server.key.old", "tls/privkey.pem", "AuthKey_AB12.p8", ".kube/config", ".docker/config.json.bak",
	} {
		if !IsFileOfSecrets(file) {
			t.Errorf("%s is not known as a file of secrets", file)
		}
	}
	for _, file := range []string{
		"", "main.go", "main.go.bak", "environment.ts", ".environment", "env.d.ts", "secrets.go", "credentials.ts", "secretary.json", "docs/secrets.md",
		".env.example", ".env-sample", "secrets.example.toml", "terraform.tfvars.example", "main.tf", "config.json", "keys.js", "2026", "~",
		"id_ed25519.pub", ".ssh/known_hosts", "tls/fullchain.pem", "secrets/main.go",
	} {
		if IsFileOfSecrets(file) {
			t.Errorf("%s is taken for a file of secrets", file)
		}
	}
}
