package jobview

import (
	"bufio"
	"fmt"

	"basalt/api"
	"basalt/internal/cli/layout"
)

// PostAt is an element's message of that index, or nil.
func PostAt(element *api.ElementRecord, index uint32) *api.Post {
	for _, post := range element.Marks.GetPosts() {
		if post.Index == index {
			return post
		}
	}
	return nil
}

// Messages is the table of bread. Every element that it is given must have a message of that index.
func Messages(out *bufio.Writer, style *Style, index uint32) Listing {
	return postTable(out, style, "MSG_ID FROM       POST_TIME      DESCRIPTION", func(r *row) string {
		return fmt.Sprintf("%-6d %s", index, r.postText(PostAt(r.element, index)))
	})
}

// Statuses is the table of bstatus. Every element that it is given must have a message of index 0.
func Statuses(out *bufio.Writer, style *Style) Listing {
	return postTable(out, style, "FROM       UPDATE_TIME    STATUS", func(r *row) string {
		return r.postText(PostAt(r.element, 0))
	})
}

func postTable(out *bufio.Writer, style *Style, headings string, cells func(*row) string) Listing {
	report := layout.Report{Out: out}
	return &stream{style: style, print: func(r *row, first bool) {
		if first {
			report.Line("JOBID      ", headings)
		}
		report.Line(fmt.Sprintf("%-10s %s", r.indexed(r.id()), cells(r)))
	}}
}

func (r *row) postText(post *api.Post) string {
	return fmt.Sprintf("%-10s %-14s %s", post.User, r.date(post.Time), post.Text)
}
