//! A small system of three repositories in three languages.

use serde_json::{Value, json};

use crate::harness::{Repo, Sandbox};

pub(crate) const TOKENS: &str = "\
import { sign } from './crypto';

/** Exchanges a refresh token for a new access token. */
export function rotateRefreshToken(session: Session): AccessToken {
  if (session.refreshToken.expired) {
    throw new Error('refresh token expired');
  }
  return sign(session.userId);
}
";
pub(crate) const INVOICES: &str = "\
def calculate_invoice_total(lines, tax_rate):
    \"\"\"Adds up the invoice lines, and applies the tax rate.\"\"\"
    subtotal = sum(line.price * line.quantity for line in lines)
    return round(subtotal * (1 + tax_rate), 2)
";
const CART: &str = "\
package cart

// RenderBasket draws the shopping basket with its discount badge.
func RenderBasket(items []Item) string {
	return template(items)
}
";

pub(crate) const ABOUT_TOKENS: &str =
    "why does rotateRefreshToken throw when the refresh token expired?";
pub(crate) const ABOUT_INVOICES: &str = "calculate_invoice_total rounds the tax wrongly";

pub(crate) struct Shop<'a> {
    pub(crate) auth: Repo<'a>,
    pub(crate) billing: Repo<'a>,
    /// Where the tests stand.
    pub(crate) web: Repo<'a>,
}

impl<'a> Shop<'a> {
    pub(crate) fn unregistered(sandbox: &'a Sandbox) -> Self {
        Self {
            auth: sandbox.repo("auth", &[("src/tokens.ts", TOKENS)]),
            billing: sandbox.repo("billing", &[("invoices.py", INVOICES)]),
            web: sandbox.repo("web", &[("cart/basket.go", CART)]),
        }
    }

    /// Indexed, and left so until a test says otherwise.
    pub(crate) fn new(sandbox: &'a Sandbox) -> Self {
        let shop = Self::refreshing(sandbox);
        shop.set("autoIndex", "false");
        shop
    }

    pub(crate) fn refreshing(sandbox: &'a Sandbox) -> Self {
        let shop = Self::unregistered(sandbox);
        sandbox.project("shop", &[&shop.auth, &shop.billing, &shop.web]);
        shop
    }

    pub(crate) fn set(&self, setting: &str, value: &str) {
        self.web.pulse(&["settings", "set", setting, value]).ok();
    }

    /// Adds a record about the whole project, and returns its id.
    pub(crate) fn know(&self, kind: &str, title: &str, body: &str) -> String {
        let add = [
            "knowledge",
            "add",
            "--scope",
            "project",
            "--type",
            kind,
            "--title",
            title,
            "--body",
            body,
        ];
        self.web.pulse(&add).json()["id"].as_str().unwrap().to_owned()
    }

    pub(crate) fn resolve(&self, prompt: &str) -> Value {
        self.web.pulse(&["context", "resolve", prompt]).json()
    }

    /// What Claude Code's hook injects for `event`.
    pub(crate) fn hook(&self, session: &str, mut event: Value) -> String {
        event["session_id"] = session.into();
        event["cwd"] = json!(self.web.root);
        let output = self.web.pulse(&["hook", "claude"]).stdin(event.to_string()).ok();
        let reply: Value = serde_json::from_str(&output.stdout).unwrap_or_default();
        assert_eq!(reply["systemMessage"], Value::Null);
        reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().to_owned()
    }

    pub(crate) fn start(&self, session: &str, source: &str) -> String {
        self.hook(session, json!({"hook_event_name": "SessionStart", "source": source}))
    }

    pub(crate) fn prompt(&self, session: &str, prompt: &str) -> String {
        self.hook(session, json!({"hook_event_name": "UserPromptSubmit", "prompt": prompt}))
    }
}

/// `text` less what differs from run to run: the sandbox's path, and ids.
pub(crate) fn steady(sandbox: &Sandbox, text: &str) -> String {
    let ids = regex::Regex::new(r"(?m) \[[\w@-]+\]$").unwrap();
    ids.replace_all(&sandbox.portable(text), " [id]").into_owned()
}

pub(crate) fn text(document: &Value) -> &str {
    document["text"].as_str().unwrap()
}
