// An adapter for Go's net/http: ReadRequest and ReadResponse. http.Server checks more than
// ReadRequest does, such as Host and the bytes of field names.
package main

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"runtime"
	"strings"
)

var out = bufio.NewWriter(os.Stdout)

// What a message's head says.
type head struct {
	start   string // as the reply gives it
	body    io.Reader
	interim bool
	last    bool
}

func readRequest(in *bufio.Reader) (head, error) {
	request, err := http.ReadRequest(in)
	if err != nil {
		return head{}, err
	}
	start := fmt.Sprintf("method=%x target=%x", request.Method, request.RequestURI)
	return head{start, request.Body, false, request.Close || request.Method == "CONNECT"}, nil
}

// As http.Transport does, this leaves HTTP after a 101, or a 2xx to CONNECT.
func readResponse(in *bufio.Reader, method string) (head, error) {
	response, err := http.ReadResponse(in, &http.Request{Method: method})
	if err != nil {
		return head{}, err
	}
	status := response.StatusCode
	start := fmt.Sprintf("status=%d", status)
	if status == 101 || method == "CONNECT" && status/100 == 2 {
		return head{start, http.NoBody, false, true}, nil
	}
	return head{start, response.Body, status/100 == 1, response.Close && status/100 != 1}, nil
}

func readStream(in *bufio.Reader, stream []byte, requests []string) {
	source := bytes.NewReader(stream)
	in.Reset(source)
	for answered := 0; source.Len()+in.Buffered() > 0; {
		var message head
		var body []byte
		var err error
		if len(requests) == 0 {
			message, err = readRequest(in)
		} else {
			message, err = readResponse(in, strings.TrimSuffix(requests[answered%len(requests)], "+upgrade"))
		}
		if err == nil {
			body, err = io.ReadAll(message.body)
		}
		if errors.Is(err, io.ErrUnexpectedEOF) {
			fmt.Fprint(out, " incomplete")
			return
		} else if err != nil {
			fmt.Fprintf(out, " refused error=%x", err.Error())
			return
		}
		fmt.Fprintf(out, " ok %s end=%d body=%x", message.start, len(stream)-source.Len()-in.Buffered(), body)
		if message.last {
			return
		}
		if !message.interim {
			answered++
		}
	}
}

func main() {
	runtime.GOMAXPROCS(1) // Inputs come one at a time.
	fmt.Printf("parser net/http/%s\n", runtime.Version())
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, 1<<24)
	for in := bufio.NewReader(nil); lines.Scan(); out.Flush() {
		words := strings.Fields(lines.Text())
		stream, _ := hex.DecodeString(words[2])
		fmt.Fprint(out, words[0])
		readStream(in, stream, words[3:])
		fmt.Fprintln(out)
	}
}
