//! An outline passes over the bodies of functions, and must still agree with a parse of everything.

use fastrand::Rng;
use pulse_syntax::{Code, Declaration, outline};

use crate::properties::seeds;

/// A valid program is `wrapper` around any functions, each a signature, any statements and `end`.
struct Dialect {
    path: &'static str,
    wrapper: [&'static str; 2],
    signatures: &'static [&'static str],
    statements: &'static [&'static str],
    end: &'static str,
}

const PYTHON: Dialect = Dialect {
    path: "a.py",
    wrapper: [
        "# Not about the class.\nfrom shop import a, b\nclass Cart:\n",
        "import last\nRATES = {\n  'a': (1, 2),\n}\nLAST = f(g(\n  1),\n  2\n)\nEND = 1\n",
    ],
    signatures: &[
        "  def NAME(self):\n",
        "  @cached\n  async def NAME(\n    self,\n  ) -> int:  # why: speed\n",
        "  def NAME(self,\n         rate):\n    \"\"\"Adds it up.\n\n    Twice.\n    \"\"\"\n",
        "  def NAME(self):\n    # First.\n    'Adds it up.'\n",
        "  sizes = pick(\n    1,\n\n    ')',\n  )\n  def NAME(self):\n",
        "  def short(self): return 1\n  def __init__(self):\n",
    ],
    statements: &[
        "    self.total = 1\n",
        "    if a:\n      b()\n\n# Aside.\n    c()\n",
        "    text = \"\"\"\nflush left\n\"\"\"\n",
        "    text = '''\n    def quoted():\n      pass\n    '''\n",
        "    def inner():\n      return 1\n",
        "    class Inner:\n      size = 1\n",
        "    try:\n      def inner():\n        a()\n    except Failure:\n      b()\n",
        "    class Inner(Base):\n      size = f(\n    a)\n",
        "    sizes = [\n      1,\n    ]\n",
        "    text = \"\"\"\nimport quoted\n\"\"\"\n",
        "    type(mock).size = 1\n",
        "    return [\n      1,\n    ]\n    # The end.\n",
    ],
    end: "\n",
};

const GO: Dialect = Dialect {
    path: "a.go",
    wrapper: ["package cart\n", "const Last = 1\n"],
    signatures: &[
        "// NAME adds it up.\nfunc NAME() {\n",
        "func (c *Cart) NAME(\n\trate int,\n) (int, error) {\n",
        "/*\nfunc old() {\n\tgone()\n}\n*/\nfunc NAME() {\n",
    ],
    statements: &[
        "\ttotal := 1\n",
        "\tif a == \"{\" {\n\t\tb()\n\t}\n",
        "\tif a == \"}\" {\n\t\tb()\n\t}\n",
        "\topen('{')\n",
        "\tclose('}')\n",
        "\ttext := `{\n\t\"a\": 1\n}`\n",
        "\tgo func () {\n\t\tb()\n\t}()\n",
    ],
    end: "}\n\n",
};

const JAVA: Dialect = Dialect {
    path: "Cart.java",
    wrapper: ["class Cart {\n", "  int last;\n}\n"],
    signatures: &[
        "  /** Adds it up. */\n  int NAME() {\n",
        "  @Override\n  void NAME(int rate)\n      throws Failure\n  {\n",
        "  record Line(int price) {\n    static int most;\n  }\n  void NAME() {\n",
    ],
    statements: &[
        "    int total = 1;\n",
        "    if (a.equals(\"}\")) {\n      b();\n    }\n",
        "    open(\"{\");\n",
        "    run(new Task() {\n      void call() {\n        b();\n      }\n    });\n",
    ],
    end: "  }\n\n",
};

fn any_of(choices: &[&'static str], rng: &mut Rng) -> &'static str {
    choices[rng.usize(..choices.len())]
}

impl Dialect {
    fn program(&self, rng: &mut Rng) -> String {
        let mut text = self.wrapper[0].to_owned();
        for number in 0..rng.u8(1..6) {
            text += &any_of(self.signatures, rng).replace("NAME", &format!("total{number}"));
            text.extend((0..rng.u8(1..5)).map(|_| any_of(self.statements, rng)));
            text += self.end;
        }
        (text + self.wrapper[1]).replace('\n', if rng.bool() { "\n" } else { "\r\n" })
    }
}

#[test]
fn an_outline_has_the_declarations_of_a_whole_parse() {
    let by_line = |mut declarations: Vec<Declaration>| {
        declarations.sort_by_key(|declaration| declaration.line);
        declarations
    };
    for seed in seeds() {
        for dialect in [PYTHON, GO, JAVA] {
            let text = dialect.program(&mut Rng::with_seed(seed));
            let whole = Code::read(dialect.path, &text).definitions.into_iter();
            let whole = by_line(whole.map(|definition| definition.declaration).collect());
            assert_eq!(by_line(outline(dialect.path, &text)), whole, "seed {seed}:\n{text}");
        }
    }
}
