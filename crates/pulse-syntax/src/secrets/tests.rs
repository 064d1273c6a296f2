use super::*;

/// Tokens are put together here, so that secret scanners find none in this file.
const RANDOM: &str = "q7Zk2LmV9xRt4BnW8cYd3HsJ6fGp1AeU5oKi";

/// Checks that exactly the part of `line` between « and » is masked.
#[track_caller]
fn assert_masks(line: &str) {
    let (before, rest) = line.split_once('«').unwrap();
    let (secret, after) = rest.split_once('»').unwrap();
    let expected = format!("{before}{MASK}{after}");
    assert_eq!(mask_secrets(&format!("{before}{secret}{after}")), expected);
    assert_eq!(mask_secrets(&expected), expected);
}

#[test]
fn tokens_are_known_by_their_issuer() {
    for prefix in ["ghp_", "glpat-", "xoxb-12-", "sk_live_", "sk-ant-api03-", "AIza", "npm_"] {
        assert_masks(&format!("connect(\"«{prefix}{RANDOM}»\");"));
    }
    assert_masks(&format!("id «AKIA{}».", &RANDOM.to_uppercase()[..16]));
    assert_masks(&format!("jwt «eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}» expired"));
    assert_masks(&format!("-H 'Authorization: Bearer «{RANDOM}»'"));
    assert_masks(&format!("https://hooks.slack.com/services/T01/B02/«{RANDOM}»"));
}

#[test]
fn passwords_in_urls_are_masked() {
    assert_masks("postgres://app:«hunter»@db.internal:5432/shop");
    assert_masks("url = 'redis://:«p@ss:w0rd»@cache'");
    assert_masks(&format!("https://host/v1?api_key=«{RANDOM}»&page=2"));
}

#[test]
fn values_assigned_to_a_credential_name_are_masked() {
    assert_masks("DB_PASSWORD=«hunter22»\r\n");
    assert_masks("  password: «Sup3rS3cret» # staging");
    assert_masks(r#"{"clientSecret": "«a1b2-c3d4-e5f6»", "x": 1}"#);
    assert_masks(r#"{"body": "{\"password\": \"«hunter22»\"}"}"#);
    assert_masks("const API_KEY: &str = \"«0123456789abcdef»\";");
    assert_masks("env['AUTH_TOKEN'] = '«0123456789abcdef»'");
    assert_masks("'password' => '«open!sesame»',");
    assert_masks("Server=db;User Id=sa;Password=«Tr0ub4dor»;");
    assert_masks("<password>«hunter22»</password>");
    assert_masks(&format!("aws_secret_access_key = «{RANDOM}/K7+»"));
}

#[test]
fn a_private_key_is_masked_line_by_line() {
    let (begin, end) = (["-----BEGIN RSA", "PRIVATE KEY-----"].join(" "), "-----END RSA KEY-----");
    let key = format!("{begin}\n  {RANDOM}{RANDOM}\n  {RANDOM}+/{RANDOM}\n  Ab3=\n{end}\nafter");
    assert_eq!(mask_secrets(&key), format!("{begin}\n  {MASK}\n  {MASK}\n  {MASK}\n{end}\nafter"));
    assert_masks(&format!(r#""{begin}\«n{RANDOM}{RANDOM}»\n{end}\n""#));
}

#[test]
fn code_that_only_handles_credentials_is_untouched() {
    let lines = [
        "token = lexer.next_token2()",
        "password = request.form['password']",
        "login(password=password1, user=user1)",
        "secret: Uint8Array",
        "private_key: Ed25519PrivateKey",
        "password: self.password2",
        "password: ${DB_PASSWORD_2}",
        "API_KEY=your_api_key_123456",
        "if token == \"identifier_123456\":",
        "\"password\": \"Mot de passe\"",
        "PASSWORD_FIELD = \"password1\"",
        "cache_key = \"0123456789abcdef\"",
        "token_url = \"https://host/oauth2/token\"",
        "postgres://user:password@localhost, http://host:8080/a@b, amqp://{user}:{pw}@host",
        "hf_hub_download_timeout_in_seconds_for_v2",
        "if pem.starts_with(\"-----BEGIN PRIVATE KEY-----\") { parse_pkcs8(pem) }",
        "commit 751bff37182d3f1213fa05d7196b954e230abad9",
    ];
    for line in lines {
        assert_eq!(mask_secrets(line), line);
    }
}

#[test]
fn secret_files_are_known_by_name() {
    let secret = ".env app/.env.local PROD.ENV tls/server.key .ssh/id_rsa .aws/credentials \
                  secrets.prod.yaml terraform.tfstate.backup .npmrc client_secret_12.json";
    for path in secret.split(' ') {
        assert!(is_secret_file(path), "{path}");
    }
    let ordinary = ".env.example env.py src/secrets.rs docs/credentials.md id_rsa.pub keys.ts";
    for path in ordinary.split(' ') {
        assert!(!is_secret_file(path), "{path}");
    }
}
