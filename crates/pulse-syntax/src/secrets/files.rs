//! Files whose names show that they hold credentials.

use std::path::Path;

const NAMES: &[&str] = &[
    ".dev.vars",
    ".dockercfg",
    ".envrc",
    ".git-credentials",
    ".htpasswd",
    ".my.cnf",
    ".netrc",
    ".npmrc",
    ".pgpass",
    ".pypirc",
    ".s3cfg",
    ".vault-token",
    "_netrc",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
    "id_rsa",
    "kubeconfig",
];

const EXTENSIONS: &[&str] = &[
    "gpg", "jks", "kdbx", "key", "keystore", "keytab", "ovpn", "p12", "p8", "pem", "pfx", "ppk",
    "tfstate", "tfvars",
];

/// `secrets.yaml` holds credentials; `secrets.py` and `secrets.md` are about them.
const DATA_EXTENSIONS: &[&str] = &[
    "cfg",
    "conf",
    "csv",
    "enc",
    "ini",
    "json",
    "properties",
    "toml",
    "txt",
    "xml",
    "yaml",
    "yml",
];
const DATA_STEMS: &[&str] = &["credentials", "secret", "secrets"];
const DATA_PREFIXES: &[&str] = &["client_secret", "service-account-key", "serviceaccountkey"];

const TEMPLATE_MARKS: &[&str] = &["dist", "example", "sample", "template"];

/// Whether the file at `path` exists to hold credentials, and so should never be read.
/// Templates such as `.env.example` do not.
pub fn is_secret_file(path: impl AsRef<Path>) -> bool {
    let Some(name) = path.as_ref().file_name() else { return false };
    let name = name.to_string_lossy().to_ascii_lowercase();
    if name.split(['.', '-', '_']).any(|part| TEMPLATE_MARKS.contains(&part)) {
        return false;
    }
    let extension = name.rsplit_once('.').map(|(_, extension)| extension);
    NAMES.contains(&name.as_str())
        || is_dotenv(&name)
        || name.contains(".tfstate.")
        || name.ends_with(".tfvars.json")
        || extension.is_some_and(|extension| EXTENSIONS.contains(&extension))
        || (extension.is_none_or(|extension| DATA_EXTENSIONS.contains(&extension))
            && is_named_for_secrets(&name))
}

fn is_dotenv(name: &str) -> bool {
    name.ends_with(".env")
        || [".env.", ".env-", ".env_"].iter().any(|start| name.starts_with(start))
}

fn is_named_for_secrets(name: &str) -> bool {
    name.split('.').any(|part| DATA_STEMS.contains(&part))
        || DATA_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}
