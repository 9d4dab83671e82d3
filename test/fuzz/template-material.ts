// The tokens of the targets that read Go templates.
const ACTIONS = `if .Values.a; else; else if $x; else with .b; end; with .Values.b; range $k, $v := .; break; define "t";
  template "t" .; block "u" $; $x := .; $x = list $x $x; /* c */; toYaml .`;
const OPERANDS = '.Values $x $ . "t" "%s.%v" 1 nil .Files "{{.Values.c}}" (dict) (list)';
const MARKS = ["{{", "}}", "{{- ", " -}}", "/*", "*/", ":=", ".a", ".Get", ".Glob", ".Subcharts", ".AsMap"];
const FUNCTIONS = `include tpl index dig get set unset hasKey dict list append concat first rest merge mergeOverwrite
  deepCopy pick omit pluck keys values default coalesce ternary and or not eq printf print toYaml fromYaml toJson
  splitList split join replace trimPrefix trimSuffix repeat until nindent kindIs typeOf required slice`;

export const tokens = [
  ..."()|.$,\"`' \n",
  ...MARKS,
  ...OPERANDS.split(" ").map((operand) => ` ${operand} `),
  ...ACTIONS.split(/;\s+/).map((action) => `{{ ${action} }}`),
  ...FUNCTIONS.split(/\s+/).flatMap((name) => [`${name} `, ` | ${name} `]),
];
