package ingest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const (
	square     = "a,b\nb,c\nc,d\n"
	squareRead = "a,b,c,d; g: a-b b-c c-d; "
)

func TestCovariates(t *testing.T) {
	const people = "name,id,age,team,zip\nDi,d,4,red,1\nAl,a,1.5,blue,1\nBo,b,NA,red,2\nCy,c,3,red,2\n"
	examples := []example{
		{name: "types", z: people, want: "z: age[1.5 NaN 3 4] zip[1 2 2 1] team[blue red] [0 1 1 1]"},
		{name: "picked", z: people, settings: ",'columns':'age,zip','categorical':'zip','log':'age'", want: "z: age[1.5 NaN 3 4]log zip[1 2] [0 1 1 0]"},
		{name: "excluded", z: people, settings: ",'exclude':['AGE',4]", want: "z: zip[1 2 2 1]"},
		{name: "no header", z: "a,1\nb,2\n", want: "z: 2[1 2 NaN NaN]"},
		{name: "years", z: "country,2019,2020\na,1,2\n", want: "z: 2019[1 NaN NaN NaN] 2020[2 NaN NaN NaN]"},
		{name: "spreadsheet", z: "People\n\nwho;pay;share\na;1.200;12,5%\nb;900;.\nTotal;2.100;\n", want: "z: pay[1200 900 NaN NaN] share[0.125 NaN NaN NaN]"},
		{name: "pandas index", z: ",who,x\n0,b,1\n1,a,2\n", want: "z: x[2 1 NaN NaN]"},
		{name: "key by flag", z: "x,who\n1,b\n", settings: ",'id_column':'who'", want: "z: x[NaN 1 NaN NaN]"},
		{name: "unknown column", z: people, settings: ",'exclude':'height'", want: "!height|--exclude"},
		{name: "log of text", z: people, settings: ",'log':'team'", want: "!--log|team"},
		{name: "no shared id", z: "x,who\n1,b\n2,a\n", want: "!z: |shares no id|--id who"},
		{name: "repeated id", z: "id,x\na,1\nb,2\na,3\n", want: "!line 4|repeats line 2"},
		{name: "short row", z: "id,x,y\na,1,2\nb,2\n", want: "!z, line 3"},
		{name: "text among numbers", z: "id,x\na,1\nb,2\nc,#DIV/0!\n", want: "!line 4|--categorical x"},
		{name: "infinity", z: "id,x\na,1\nb,inf\n", want: "!line 3"},
		{name: "units", z: "id,x\n,kg\na,1\nb,2\n", want: "!line 2"},
		{name: "doubtful", z: "id,x\na,\"1,234\"\n", want: "!line 2|--decimal"},
		{name: "one column", z: "id\na\n", want: "!one column"},
	}
	for i := range examples {
		e := &examples[i]
		if e.g, e.settings = square, "'covariates':['z']"+e.settings; e.want[0] != '!' {
			e.want = squareRead + e.want
		}
	}
	run(t, append(examples,
		example{"new ids", "a,b\n", "id,x\nc,1\na,2\n", "'covariates':['z']", "a,b,c; g: a-b; z: x[2 NaN 1]"},
		example{"second mode", "a,x\n", "id,v\nx,1\na,2\n", "'covariates':['z'],'two_mode':true", "a; g: a~x; z: v[2]"},
		example{"no graph", "", "id,v\nx,1\n", "'covariates':['z'],'graphs':[]", "x; z: v[1]"},
	))
}

func TestHiddenColumnsNeedNotExist(t *testing.T) {
	j := jobOf(t, "'covariates':['z']")
	j.Hidden = []string{"Target Value", "absent"}
	in, err := Read(t.Context(), files{"g": "a,b\n", "z": "id,target_value,x\na,1,2\n"}, j, Options{})
	check(t, err)
	if got := renderTable(in.Tables[0]); got != "z: x[2 NaN]" {
		t.Error(got)
	}
}

func TestFeatures(t *testing.T) {
	const settings = "'features':['z']"
	run(t, []example{
		{"counted", square, "id,feature\na,x\nb,y\na,x\n", settings, squareRead + "z: a~x=2 b~y"},
		{"values", square, "word,tf,id\nx,2.5,a\na,1,a\n", settings, squareRead + "z: a~x=2.5 a~a"},
		{"no header", square, "a,x,2\nb,x,3\n", settings, squareRead + "z: a~x=2 b~x=3"},
		{"wide", square, "id,x,y\na,0,2\nb,1,0\n", settings, squareRead + "z: a~y=2 b~x"},
		{"wide, numbered", "1,2\n", "node,x,y,w\n1,0,2,0\n2,1,0,0\n", settings, "1,2; g: 1-2; z: 1~y=2 2~x"},
		{"matrix file", "1,2\n", "%%MatrixMarket matrix coordinate pattern general\n3 3 2\n1 1\n3 2\n", settings, "1,2,3; g: 1-2; z: 1~1 3~2"},
		{"no shared id", square, "id,feature\nq,x\n", settings, "!shares no id"},
	})
}

func TestWindows(t *testing.T) {
	log := func(times ...string) string {
		text := "from,to,at\n"
		for i, at := range times {
			text += fmt.Sprintf("a,%c,%s\n", 'b'+i, at)
		}
		return text
	}
	const monthly = "'time':'at','window':'1M'"
	const gap = "a,b,c; 2024-01-01: a-b; 2024-02-01:; 2024-03-01: a-c"
	run(t, []example{
		{name: "months", g: log("2024-02-01T00:30:00+01:00", "1709251200"), settings: monthly, want: gap},
		{name: "day first", g: log("02/01/2024", "13/03/2024"), settings: monthly, want: gap},
		{name: "month first", g: log("1/2/2024", "3/13/2024 5:00 PM"), settings: monthly, want: gap},
		{name: "either", g: log("01/02/2024", "03/01/2024"), settings: monthly, want: "!line 2|--dates"},
		{name: "order by flag", g: log("01/02/2024", "03/01/2024"), settings: monthly + ",'dates':'month-first'", want: gap},
		{name: "settled late", g: log("01/02/2024") + strings.Repeat("a,b,01/03/2024\n", 20_000) + "a,c,03/13/2024\n", settings: monthly, want: gap},
		{name: "weeks", g: log("2024-01-07", "2024-01-08"), settings: "'time':'at','window':'7d'", want: "a,b,c; 2024-01-01: a-b; 2024-01-08: a-c"},
		{name: "hours", g: log("1969-12-31 23:00"), settings: "'time':'at','window':'12h'", want: "a,b; 1969-12-31T12:00:00Z: a-b"},
		{name: "years", g: log("1949", "1950"), settings: "'time':'at','window':'1y'", want: "a,b,c; 1949-01-01: a-b; 1950-01-01: a-c"},
		{name: "numbers", g: log("0.3", "0.19"), settings: "'time':'at','window':0.1", want: "a,b,c; 0.1: a-c; 0.2:; 0.3: a-b"},
		{name: "bounds", g: log("2023-01-01", "2024-01-04", "2024-01-06 23:59", "2024-01-07"), settings: "'time':'at','window':'2d','from':'2024-01-01','until':'2024-01-06'",
			want: "a,c,d; 2024-01-01:; 2024-01-03: a-c; 2024-01-05: a-d"},
		{name: "bounds alone", g: log("1", "2", "3"), settings: "'time':'at','until':2", want: "a,b,c; g: a-b a-c"},
		{name: "layers", g: "a b x 1\nb c y 2\n", settings: "'layer':3,'time':4,'window':1", want: "a,b,c; x/1: a-b; x/2:; y/1:; y/2: b-c"},
		{name: "one rule for a series", g: "a b 1\nb a 1\na b 2\na b 2\nb a 2\n", settings: "'time':3,'window':1,'weight':'count'", want: "a,b; 1: a-b=2; 2: a-b=3"},
		{name: "strays", g: log("2024-01-01", "1970-01-01", "2024-02-01", "2024-03-01"), settings: monthly, want: "!line 3|1970-01-01|--from"},
		{name: "too many", g: log("2000-01-01", "2024-01-01"), settings: "'time':'at','window':'1s'", want: "!limit|--window"},
		{name: "serial numbers", g: log("45322"), settings: monthly, want: "!line 2|45322"},
		{name: "no unit", g: log("2024-01-01"), settings: "'time':'at','window':7", want: "!line 2|7d"},
		{name: "minutes or months", g: log("1"), settings: "'time':'at','window':'1m'", want: "!1M|15min"},
		{name: "no window", g: log("1"), settings: "'time':'at'", want: "!--window"},
		{name: "no time", g: "a,b\n", settings: "'window':1", want: "!--time"},
		{name: "covariates", g: log("1", "2"), z: "at,id,x\n2,a,5\n1,a,4\n2,b,6\n9,b,0\n", settings: "'time':'at','window':1,'covariates':['z']",
			want: "a,b,c; 1: a-b; 2: a-c; z/1: x[4 NaN NaN]; z/2: x[5 6 NaN]"},
		{name: "environment", g: log("2024-01-09", "2024-03-09"), z: "month,price\n2024-03,3\n2024-01,1\n2025-01,9\n", settings: monthly + ",'environment':'z'", want: gap + "; z: price[1 NaN 3]"},
		{name: "environment by number", g: log("1", "2"), z: "window,price\n2,3\n1,1\n", settings: "'time':'at','window':1,'environment':'z'", want: "a,b,c; 1: a-b; 2: a-c; z: price[1 3]"},
		{name: "environment twice", g: log("2024-01-09"), z: "day,price\n2024-01-01,3\n2024-01-02,1\n", settings: monthly + ",'environment':'z'", want: "!line 3|each window"},
	})
}

func TestColumnsAndPairs(t *testing.T) {
	source := files{"z": "Name;ID;x\nAl;b;1,5\nBo;a;\n", "p": "score,target,source\n1,a,b\n2,a,a\n3,a,b\n"}
	ids, table, err := ReadColumns(t.Context(), source, jobOf(t, "'graphs':['z']").Graphs[0])
	check(t, err)
	if got := fmt.Sprint(names(ids), renderTable(*table)); got != "[b a]z: x[1.5 NaN] Name[Al Bo] [0 1]" {
		t.Error(got)
	}
	pairs, err := ReadPairs(t.Context(), source, jobOf(t, "'graphs':['p']").Graphs[0])
	check(t, err)
	if !slices.Equal(pairs, [][2]string{{"b", "a"}, {"a", "a"}, {"b", "a"}}) {
		t.Error(pairs)
	}
}

func TestVectors(t *testing.T) {
	array := npyOf("<f4", "(2, 2)", []float32{1, 2, 3, 4})
	type row struct {
		ID string  `parquet:"id"`
		X1 float32 `parquet:"x1"`
		X2 float64 `parquet:"x2"`
	}
	for name, source := range map[string]files{
		"csv":      {"v/embedding.csv": "id,x1,x2\n'=a,1,2\nb,3,4\n", "v/views.csv": "", "v/summary.json": `{"format":1}`},
		"npy":      {"v/embedding.npy": array, "v/ids.txt": "=a\nb\n"},
		"parquet":  {"v/embedding.parquet": parquetOf(t, []row{{"=a", 1, 2}, {"b", 3, 4}})},
		"table":    {"v": ",0,1\n=a,1,2\nb,3,4\n"},
		"word2vec": {"v": "2 2\n=a 1 2\nb 3 4\n"},
	} {
		ids, vectors, err := ReadVectors(t.Context(), source, "v")
		check(t, err)
		if got := fmt.Sprint(names(ids), *vectors); got != "[=a b] {2 2 [1 2 3 4]}" {
			t.Errorf("%s: got %s", name, got)
		}
	}
	for words, source := range map[string]files{
		"later graphfuse": {"v/embedding.csv": "id,x1\na,1\n", "v/summary.json": `{"format":2}`},
		"no embedding":    {"v/summary.json": `{"format":1}`},
		"ids.txt":         {"v/embedding.npy": array, "v/ids.txt": "a\n"},
		"line 3":          {"v": "id,x1\na,1\na,2\n"},
		"finite":          {"v": "id,x1\na,1\nb,\n"},
	} {
		_, _, err := ReadVectors(t.Context(), source, "v")
		expectRefusal(t, err, words)
	}
}
