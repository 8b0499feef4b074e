package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"

	"basalt/api"
	"basalt/internal/cli/option"
	"basalt/internal/lsf"
)

const maxAttachment = lsf.MB

type bpost struct{ index, text, file string }

func (b *bpost) syntax() *option.Syntax {
	return &option.Syntax{
		Command:  "bpost",
		Operands: oneJobOperand,
		About:    "Leaves a message with a job, for bread and bjobs -l. Message 0 is the status that external() tests.",
		Options: []option.Option{
			option.Text("d", "text", &b.text, "The message"),
			option.Text("i", "index", &b.index, "Which of the job's messages it replaces. The default is 0"),
			option.Text("a", "file", &b.file, "Attach a copy of this file, of at most 1 MB"),
		},
		Refused:  "w N",
		Examples: []string{`bpost -d "step 2 of 5" $LSB_JOBID`, `bpost -i 1 -d residuals -a residuals.csv "12[3]"`},
	}
}

func (b *bpost) run(c *console, operands []string) (err error) {
	if b.text == "" && b.file == "" {
		return b.syntax().Misuse("a message must be specified with -d, or a file with -a")
	}
	post := &api.Post{Text: b.text}
	if post.Index, err = parseMessageIndex(b.index); err != nil {
		return err
	}
	if b.file != "" {
		if post.Attachment, err = readAttachment(b.file); err != nil {
			return err
		}
	}
	return c.controlOneJob(b.syntax(), &api.Control{Action: api.Control_POST, Post: post}, operands)
}

func parseMessageIndex(text string) (uint32, error) {
	return parseBounded(cmp.Or(text, "0"), "message index", 0)
}

func readAttachment(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, int64(maxAttachment)+1))
	if len(data) > int(maxAttachment) {
		return nil, lsf.Refuse(path+": Attached data size is too large", fmt.Sprintf("The limit is %d bytes.", maxAttachment))
	}
	return data, err
}
