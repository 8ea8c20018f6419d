/**
 * Telomare, for highlighting, and for indentation in Helix.
 *
 * The language ends an application by columns. This grammar needs no columns, and so no scanner:
 * a definition shows itself by its `=` or `:` and an alternative by its `->`, and the parser keeps
 * both readings until that token. It therefore accepts some layouts that the compiler refuses.
 * It also accepts a construct whose end is not typed yet, since error recovery would hide the layout.
 */

/** @param {RuleOrLiteral} rule */
const commaSeparated = (rule) => seq(rule, repeat(seq(",", rule)));

/**
 * A piece of a block comment. It outranks a line comment, since `--` means nothing in there.
 * @param {string | RegExp} text
 */
const commentPart = (text) => token(prec(1, text));

/** @param {GrammarSymbols<string>} $ */
const body = ($) => optional(field("body", $._expression));

export default grammar({
  name: "telomare",

  word: ($) => $.name,

  extras: ($) => [/[\s\p{Zs}]/u, $.line_comment, $.block_comment],

  conflicts: ($) => [
    [$._expression, $.application],
    [$.application],
    [$.case],
    [$.definition],
    [$.let],
    [$.if],
    [$.lambda],
    [$.alternative],
  ],

  rules: {
    module: ($) => repeat(choice($.import, $.definition)),

    import: ($) =>
      seq(
        "import",
        choice(
          field("module", $.name),
          seq("qualified", field("module", $.name), "as", field("alias", $.name)),
        ),
      ),

    definition: ($) =>
      seq(
        choice(seq(field("name", $.name), optional($.refinement)), $.names),
        "=",
        optional(field("value", $._expression)),
      ),

    names: ($) => seq("[", commaSeparated($.name), "]"),

    refinement: ($) => seq(":", $._expression),

    _expression: ($) => choice($.let, $.if, $.lambda, $.case, $.application, $._atom),

    let: ($) =>
      seq("let", repeat(prec.dynamic(1, $.definition)), optional(seq("in", body($)))),

    if: ($) =>
      seq(
        "if",
        $._expression,
        optional(seq("then", optional($._expression), optional(seq("else", optional($._expression))))),
      ),

    lambda: ($) =>
      seq("\\", repeat1(field("parameter", $._pattern)), "->", body($)),

    case: ($) => seq("case", $._expression, "of", repeat($.alternative)),

    alternative: ($) => seq(field("pattern", $._pattern), "->", body($)),

    application: ($) => seq(field("function", $._atom), repeat1($._atom)),

    _atom: ($) =>
      choice($.name, $.number, $.church, $.string, $.hash, $.group, $.pair, $.list, $.recursion),

    hash: ($) => seq("#", $._atom),

    group: ($) => seq("(", $._expression, ")"),

    pair: ($) => seq("(", $._expression, ",", $._expression, ")"),

    list: ($) => seq("[", optional(commaSeparated($._expression)), "]"),

    recursion: ($) => seq("{", $._expression, ",", $._expression, ",", $._expression, "}"),

    _pattern: ($) =>
      choice($.name, $.wildcard, $.number, $.string, $.pair_pattern, $.refined_pattern),

    pair_pattern: ($) => seq("(", $._pattern, ",", $._pattern, ")"),

    refined_pattern: ($) => seq("(", $._pattern, $.refinement, ")"),

    wildcard: () => "_",

    name: () => /\p{L}[\p{L}\p{N}_.]*/u,

    number: () => /[0-9]+/,

    church: () => /\$[0-9]+/,

    // The escape `\^\` ends in a backslash that escapes nothing.
    string: () => /"([^"\\]|\\[^^\n]|\\\^.)*"/,

    line_comment: () => /--.*/,

    block_comment: ($) => seq(commentPart("{-"), repeat($._comment_text), commentPart("-}")),

    _comment_text: ($) =>
      choice(
        commentPart(/[^{-]+|[{-]/),
        seq(commentPart("{-"), repeat($._comment_text), commentPart("-}")),
      ),
  },
});
