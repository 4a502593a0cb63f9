package markdown

import (
	"fmt"
	"regexp"
	"strings"
	"text/template"
	"text/template/parse"
)

// Templates write Markdown. Whatever an action prints is escaped unless it is
// a Text, so that the author of a theme cannot forget to.
type Templates struct {
	set     *template.Template
	escaped map[*parse.Tree]bool
}

const escapeFunction = "escape"

// NewTemplates returns an empty set that may call the given functions.
func NewTemplates(functions template.FuncMap) *Templates {
	set := template.New("").Funcs(functions).Funcs(template.FuncMap{escapeFunction: Of})
	return &Templates{set: set, escaped: map[*parse.Tree]bool{}}
}

// Of returns a Text as it is, and any other value escaped.
func Of(value any) Text {
	if text, ok := value.(Text); ok {
		return text
	}
	return Escape(fmt.Sprint(value))
}

// Add parses a template. Its name should be its file's, because errors give it.
func (t *Templates) Add(name, source string) error {
	if _, err := t.set.New(name).Parse(markOrigins(name, source)); err != nil {
		return err
	}
	for _, defined := range t.set.Templates() {
		if defined.Tree != nil && !t.escaped[defined.Tree] {
			t.escaped[defined.Tree] = true
			escapeActions(defined.Root)
		}
	}
	return nil
}

// Execute runs a template. It is safe for concurrent use.
func (t *Templates) Execute(name string, data any) (Text, error) {
	var out strings.Builder
	err := t.set.ExecuteTemplate(&out, name, data)
	return Text(out.String()), err
}

var blockOpening = regexp.MustCompile("^\\s*(```+|~~~+) *(chart|table)\\s*$")

// markOrigins writes each block's file and line after its opening fence. Errors can then point to the template, and not
// to the template's output.
func markOrigins(name, source string) string {
	lines := strings.Split(source, "\n")
	for i, line := range lines {
		if blockOpening.MatchString(line) {
			lines[i] = strings.TrimRight(line, " \t\r") + origin{name, i + 1}.mark()
		}
	}
	return strings.Join(lines, "\n")
}

// escapeActions ends every pipeline that prints with a call of the escape function.
func escapeActions(list *parse.ListNode) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *parse.ActionNode:
			if len(node.Pipe.Decl) == 0 {
				call := parse.NewIdentifier(escapeFunction).SetPos(node.Pos)
				command := &parse.CommandNode{NodeType: parse.NodeCommand, Pos: node.Pos, Args: []parse.Node{call}}
				node.Pipe.Cmds = append(node.Pipe.Cmds, command)
			}
		case *parse.IfNode:
			escapeBranch(&node.BranchNode)
		case *parse.RangeNode:
			escapeBranch(&node.BranchNode)
		case *parse.WithNode:
			escapeBranch(&node.BranchNode)
		}
	}
}

func escapeBranch(branch *parse.BranchNode) {
	escapeActions(branch.List)
	escapeActions(branch.ElseList)
}
