use super::*;

/// What `shell` offers when its `script` has loaded the completions and asked for some.
fn offered(shell: &str, script: &str) -> Vec<String> {
    let sandbox = tools::sandbox();
    sandbox.put_on_path("pulse", &pulse_executable());
    let output = sandbox.program(find_program(shell)).args(["-c", script]).ok();
    let mut words: Vec<_> =
        output.stdout.lines().map(|line| line.split('\t').next().unwrap().to_owned()).collect();
    words.sort();
    words
}

#[test]
fn real_shells_complete_commands() {
    let bash = "source <(pulse completions bash)
        COMP_WORDS=(pulse semantic s) COMP_CWORD=2
        _pulse pulse s semantic
        printf '%s\\n' \"${COMPREPLY[@]}\"";
    assert_eq!(offered("bash", bash), ["setup", "status"]);

    let fish = "pulse completions fish | source; complete --do-complete 'pulse semantic s'";
    assert_eq!(offered("fish", fish), ["setup", "status"]);

    let zsh =
        "autoload -U compinit; compinit -u; source <(pulse completions zsh); echo $_comps[pulse]";
    assert_eq!(offered("zsh", zsh), ["_pulse"]);
}
