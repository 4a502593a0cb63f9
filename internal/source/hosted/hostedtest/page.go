package hostedtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
)

// WritePage serves the page of a list that the parameters page and per_page ask for, with a Link to the next page.
func WritePage[T any](w http.ResponseWriter, r *http.Request, items []T) {
	query := r.URL.Query()
	page, _ := strconv.Atoi(query.Get("page"))
	size, _ := strconv.Atoi(query.Get("per_page"))
	if page = max(page, 1); size < 1 || size > 100 {
		size = 20
	}
	if page*size < len(items) {
		query.Set("page", strconv.Itoa(page+1))
		w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, r.Host, r.URL.EscapedPath(), query.Encode()))
	}
	w.Header().Set("Content-Type", "application/json")
	// A failed write means that the client has left.
	_ = json.NewEncoder(w).Encode(append([]T{}, items[min((page-1)*size, len(items)):min(page*size, len(items))]...))
}
