// Each form of input. An item is written LINE:URL, LINE:~URL if it lacks a scheme, or LINE:!FAULT.
#include "client/cli/check/list/list.h"
#include "client/cli/check/text/message.h"
#include "client/cli/check/text/span.h"
#include "tests/check/scratch.h"
#include "tests/support/suite.h"

#include <stdio.h>

#define A "https://a.example/"
#define B "http://b.example/"
#define RECHECK "(recheck)"
#define UNKNOWN_JSON(line) "{\"line\":" #line ",\"url\":\"" A "\",\"verdict\":\"unknown\"}\n"

typedef struct {
    const char *input;
    const char *items;   // ends with FAILED if the reader gives up
    const char *message; // part of the last one; NULL if there must be none
    const char *column;
} list_case;

// clang-format off
static const list_case cases[] = {
    // Plain lists
    {"", "", NULL, NULL},
    {A "\n" B, "1:" A " 2:" B, NULL, NULL},
    {"\xef\xbb\xbf" A "\r\n\r\n# note\r\n  " B " \t\r\n", "1:" A " 4:" B, NULL, NULL},
    {A "\r\r" B "\r", "1:" A " 3:" B, NULL, NULL},
    {A "\r\r\n" B "\r\r\n", "1:" A " 2:" B, NULL, NULL},
    {"\xc2\xa0" A "\xe2\x80\x8b\n", "1:" A, NULL, NULL},
    {"HTTPS://A.example/X\n", "1:HTTPS://A.example/X", NULL, NULL},
    {"https://bücher.example/ü\n例え.テスト\n", "1:https://bücher.example/ü 2:~例え.テスト", NULL, NULL},
    {A "my file.pdf\na.example/my file.pdf\n", "1:" A "my file.pdf 2:~a.example/my file.pdf", NULL, NULL},
    {A "x,y\n" A "z;w\n", "1:" A "x,y 2:" A "z;w", "give --column 1", NULL},
    {A "\n" A "x,y,z\n", "1:" A " 2:" A "x,y,z", NULL, NULL},
    {A "Washington,_D.C.\n" B "\n", "1:" A "Washington,_D.C. 2:" B, "commas as part of a URL", NULL},
    {A "?all=" B "," B "\n" B "\n", "1:" A "?all=" B "," B " 2:" B, "commas as part of a URL", NULL},
    {A "#top\n" B "  # moved\n", "1:" A "#top 2:" B, NULL, NULL},
    {"<" A ">\n\"" A "a,\"\"b\"\n'" B "'\n", "1:" A " 2:" A "a,\"b 3:" B, NULL, NULL},
    {"a.example\n//a.example/x\n10.0.0.1:81/x\n[::1]:81\nlocalhost\nwiki:81/x\n",
     "1:~a.example 2:~a.example/x 3:~10.0.0.1:81/x 4:~[::1]:81 5:~localhost 6:~wiki:81/x", NULL, NULL},
    {"a.example/?to=" B "\n", "1:~a.example/?to=" B, NULL, NULL},
    {"http:/slip\nhttp://\n" A "\n", "1:http:/slip 2:http:// 3:" A, NULL, NULL},
    // Bad lines
    {"not a url\n" A "\nword\nann@a.example\n3.14\nindex.html\nN/A\ntel:112\n",
     "1:!not-a-url 2:" A " 3:!not-a-url 4:!not-a-url 5:!not-a-url 6:!not-a-url 7:!not-a-url 8:!not-a-url", NULL, NULL},
    {"mailto:x@a.example\nftp://a.example/\njavascript:alert(1)\n",
     "1:!unsupported-scheme 2:!unsupported-scheme 3:!unsupported-scheme", NULL, NULL},
    {A "\n/x\n" A " " B "\n" A "x " B "\n", "1:" A " 2:!no-host 3:!several-urls 4:!several-urls", NULL, NULL},
    {A "\n" A "x\tHome\n", "1:" A " 2:!extra-cells", NULL, NULL},
    {A "caf\xe9\n" A "\x1b[2J\n" A "\xed\xa0\x80\n" A "\xf4\x90\x80\x80\n" B,
     "1:!not-utf8 2:!control-character 3:!not-utf8 4:!not-utf8 5:" B, NULL, NULL},
    {"\xff\xfeh", "FAILED", "UTF-16", NULL},
    {"\x1f\x8b\x08", "FAILED", "zcat", NULL},
    {"PK\x03\x04", "FAILED", "save the sheet as CSV", NULL},
    {"%PDF-1.4\n", "FAILED", "PDF or RTF", NULL},
    {"{\\rtf1\\ansi\n" A "\\\n", "FAILED", "PDF or RTF", NULL},
    {"<?xml version=\"1.0\"?>\n<urlset><url><loc>" A "</loc></url></urlset>\n", "FAILED", "For a sitemap", NULL},
    {"\n<!DOCTYPE html>\n<a href=\"" A "\">a</a>\n", "FAILED", "XML or HTML", NULL},
    {"[\n  \"" A "\"\n]\n", "FAILED", "JSON", NULL},
    {"{\"url\":\"" A "\"}\n", "FAILED", "JSON", NULL},
    // What may not be part of the URL
    {A "\n" A "a Home page\n" A "a 200\n" A "a - old\n" A "a.html old\n" A " old\n" A "a,About us\n",
     "1:" A " 2:!unclear-end 3:!unclear-end 4:!unclear-end 5:!unclear-end 6:!unclear-end 7:!unclear-end", NULL, NULL},
    {A "\n" A "a,\n" A "a;\n" A "a)\n" A "a\"\n" A "a_(b)\n" A "D.C.\n",
     "1:" A " 2:!unclear-end 3:!unclear-end 4:!unclear-end 5:!unclear-end 6:" A "a_(b) 7:" A "D.C.", NULL, NULL},
    {A "Report (1).pdf\n" A "my page\n\"" A "New York\"\n<" A "a,>\n", "1:" A "Report (1).pdf 2:" A "my page 3:" A "New York 4:" A "a,", NULL, NULL},
    {A "Washington, D.C.\n" B "\n", "1:!unclear-end 2:" B, "commas as part of a URL", NULL},
    {A "New York\n" A "a,\n", "1:" A "New York 2:" A "a,", NULL, "0"},
    {"url,n\n" A "New York,1\n", "2:" A "New York", "column 1", NULL},
    {A "\n" A "a," B "\n" A "a|" B "\n" A "w_1,h_2/" B "\n", "1:" A " 2:!several-urls 3:!several-urls 4:" A "w_1,h_2/" B, NULL, NULL},
    {"n,url\n1,\"" A "a;" B "\"\n", "2:!several-urls", "column 2", NULL},
    // Markdown
    {"# Links\n- " A "a\n  * [x] " A "b\n12. a.example/c\n\xe2\x80\xa2\t" A "d\n> - Docs: " A "e\n",
     "2:" A "a 3:" A "b 4:~a.example/c 5:" A "d 6:" A "e", NULL, NULL},
    {"- [a, b](" A "a_(b)) - c, d\n[" B "](" A "b \"Title\")\nSee [c](<" A "c d>).\n[d]: " A "d\n",
     "1:" A "a_(b) 2:" A "b 3:" A "c d 4:" A "d", NULL, NULL},
    {"[a](" A ") and [b](" B ")\n[top](#top)\n[a](" A "\n" A "x[1](/y)\n", "1:!several-urls 2:!not-a-url 3:!not-a-url 4:" A "x[1](/y)", NULL, NULL},
    {"`" A "a`\n**" A "b**\n(" A "c)\n\xe2\x80\x9c" A "d\xe2\x80\x9d\n", "1:" A "a 2:" A "b 3:" A "c 4:" A "d", NULL, NULL},
    {"```csv\nurl,n\n" A ",1\n```\n", "3:" A, "header on line 2", NULL},
    {"| Name | URL |\n|---|:---:|\n| a | " A "a |\n| b | [b](" A "b) |\n| c | <" A "c> |\n",
     "3:" A "a 4:" A "b 5:" A "c", "split at bars", NULL},
    {"+---+---+\n| n | url |\n+---+---+\n| 1 | " A " |\n+---+---+\n", "4:" A, "split at bars", NULL},
    // Pairs
    {"a.example\t" A "x\nweb01 " B "x y\n", "1:" A "x 2:" B "x y", NULL, NULL},
    {"a.example /x y\n" B "\t/x,y\n", "1:~a.example/x y 2:" B "x,y", NULL, NULL},
    {"a.example\ta.example/x\na.example  " A "\n", "1:~a.example/x 2:" A, NULL, NULL},
    {"https://a.example " A "x\nrm /tmp\n", "1:" A "x 2:!not-a-url", NULL, NULL},
    {"host url\na.example /x\n", "2:~a.example/x", "header on line 1", NULL},
    {"host\turl\na.example\t/x\nb.example\t" B "\n", "2:~a.example/x 3:" B, "column 2 \"url\"", NULL},
    {"domain,path\na.example,/x\n", "2:~a.example/x", "column 2 \"path\"", NULL},
    {"https://a.example,/x\n", "1:" A "x", "column 2", NULL},
    // Tables
    {"url\n" A "x,y\n", "2:" A "x,y", "one URL a line", NULL},
    {"url,title\n" A ",Home\n\"" A "x,y\",\"a, b\"\n", "2:" A " 3:" A "x,y", "split at commas", NULL},
    {"id;Link\n1;" A "x,y\n", "2:" A "x,y", "split at semicolons", NULL},
    {"url\tn\n" A "x,y;z\t1,5\n", "2:" A "x,y;z", "split at tabs", NULL},
    {"url|n\n" A "|1\n", "2:" A, "split at bars", NULL},
    {"Adresse;Preis\n" A ";1,5\n", "2:" A, "\"Adresse\"", NULL},
    {"name, url\nHome, " A "\nAbout, \"" B "\" \n", "2:" A " 3:" B, "column 2", NULL},
    {"1," A ",x\n2," B ",y\n", "1:" A " 2:" B, "column 2", NULL},
    {A "\tHome\n", "1:" A, "split at tabs", NULL},
    {"\"" A "\",\"Home\"\n", "1:" A, "column 1", NULL},
    {"https://a.example,12\n", "1:https://a.example", "column 1", NULL},
    {"sep=;\r\nurl;n\r\n" A "x,y;1\r\n", "3:" A "x,y", "semicolons", NULL},
    {"sep=^\nn^url\n1^" A "\n", "3:" A, "sep=", NULL},
    {"Link report, March\n\nname,url,n\nHome," A ",1\n", "4:" A, "header on line 3", NULL},
    {"Links,,\n,,\nname,site,n\nHome," A ",1\n", "4:" A, "header on line 3", NULL},
    {"Crawl of " A "\nurl,n\n" B ",1\n", "3:" B, "header on line 2", NULL},
    {"a.example\nurl,n\n" B ",1\n", "1:~a.example 3:" B, "header on line 2", NULL},
    {"Links, March\n" A "x,y\n" B "\n", "1:!not-a-url 2:" A "x,y 3:" B, "give --column 1", NULL},
    {"note,url\n\"one\n" B "\n\"\"three\"\"\"," A "\nx," B "\n", "2:" A " 5:" B, "column 2", NULL},
    {"\"a\nnote\",url\nx," A "\n", "3:" A, "header on line 2", NULL},
    {"note,url\n\"open," A "\nx," B "\n\"y\"," A "\n", "2:!unclosed-quote 3:" B " 4:" A, "column 2", NULL},
    {"n,url\n1," A "\nx\",\"\nx\",\"\nx\",\"\n2," B "\n", "2:" A " 3:!unclosed-quote 4:!unclosed-quote 5:!unclosed-quote 6:" B, "column 2", NULL},
    {"note,url\n5\" disk," A "\n\"Best\" buy," B "\n", "2:" A " 3:" B, "column 2", NULL},
    {"n,url,note\n1," A "\n,,\n2\n3,,x\n4," B ",,,\n", "2:" A " 4:!no-url 5:!no-url 6:" B, "column 2", NULL},
    {"n,url\n1," A "x,y\n2," A "x,see also\n3," B "\n", "2:" A "x,y 3:!unclear-end 4:" B, "column 2", NULL},
    {"name,url\nx,no url\ny," A "\n", "2:!not-a-url 3:" A, "header on line 1", NULL},
    {"n,url\n1," A "\nn,url\n2," B "\n", "2:" A " 4:" B, "column 2", NULL},
    {"#,url\n#1," A "\n# 2," B "\n#end\n", "2:" A, "column 2", NULL},
    {"name,url\ncaf\xe9," A "\n", "2:" A, "column 2", NULL},
    {"name,url\n", "", "column 2", NULL},
    {"URL\n", "", "header on line 1", NULL},
    {"Link text,Page URL\nHome," A "\n", "2:" A, "column 2", NULL},
    {"referrer,url\n" B "," A "\n", "2:" A, "column 2", NULL},
    // A delimiter in a table's URL
    {"id,url\n1," A "x,b c\n2," A "x,,b\n3," A "x,b,,\n4," A "x,,\n5," A ",b\n",
     "2:!unclear-end 3:" A "x,,b 4:" A "x,b 5:" A "x 6:" A ",b", "column 2", NULL},
    {"host;path\na.example;/x;y=1\n", "2:~a.example/x;y=1", "column 2", NULL},
    {"id,url\n1,\"" A "x\",b\n2," A "x,\"b\"\n3,https://a.example,b\n",
     "2:" A "x 3:" A "x 4:https://a.example", "column 2", NULL},
    {"id,url\n1," A "x,b,\"c\"\n2," A "x," B "\n3," A "?all=1," B "\n",
     "2:!extra-cells 3:!extra-cells 4:" A "?all=1," B, "column 2", NULL},
    {"url,title\n" A "x,b c,Home\n" A "x,,b,Home\n", "2:!extra-cells 3:!extra-cells", "column 1", NULL},
    {"url,title\n" A "x,b,\n" A "x,,\n" A "c,Home\n", "2:!extra-cells 3:" A "x 4:" A "c", "column 1", NULL},
    {"url,title\n" A "x,b,\n", "2:!extra-cells", "column 1", "url"},
    {"n,url,note\n1," A "\n2," B ",x,,\n", "2:" A " 3:!extra-cells", "column 2", NULL},
    {"url,n\n" A "a,1,\n" A "b,,\n" A "c,3,\n" A "x,y,4,\n", "2:" A "a 3:" A "b 4:" A "c 5:!extra-cells", "column 1", NULL},
    {"url,n\n" A "a,1,\n" A "b,2,\n" A "c,3,\n", "2:" A "a 3:" A "b 4:" A "c", "column 1", "url"},
    {"n,url\n1," A "a,old\n2," A "b,new\n", "2:!extra-cells 3:!extra-cells", "column 2", NULL},
    {"name,url\nAcme, b.example," A "\n", "2:!extra-cells", "column 2", NULL},
    // The same with no header
    {"a.example," A "x,b\n", "FAILED", "line 1 ends: the ',' before \"b\" may be part of it, or start a cell. For cells, give --column 2", NULL},
    {"a.example," A "x,b\n", "1:" A "x", "column 2", "2"},
    {"# hits\n" A "a,12\n" A "b,7\n", "FAILED", "line 2 ends", NULL},
    {A "a,Home\n" A "b,About\n" A "c\n", "FAILED", "give --column 1; otherwise give --column 0", NULL},
    {A "a,12\n" A "b,7\n", "1:" A "a,12 2:" A "b,7", NULL, "0"},
    {A "Washington, D.C.\n" A "Paris, Texas\n", "FAILED", "cannot tell", NULL},
    {A "x,y,Our shop\n" A "a,Home page\n" A "b,About us\n", "1:!extra-cells 2:" A "a 3:" A "b", "column 1", NULL},
    {A "x,y,1\n" A "a,2\n", "1:!extra-cells 2:" A "a", "column 1", "1"},
    {A "a,1\n\"" A "x,y\",2\n", "1:" A "a 2:" A "x,y", "column 1", NULL},
    {A "a,\n" A "b,\n", "1:" A "a 2:" A "b", "column 1", NULL},
    {A "a,\n" A "b,\n" A "c", "1:" A "a 2:" A "b 3:" A "c", "column 1", NULL},
    {"a.example,Home\nb.example/x,y,Shop\n", "1:~a.example 2:!extra-cells", "column 1", NULL},
    {A "x,y;1\n" A "a;2\n", "1:" A "x,y 2:" A "a", "semicolons", "1"},
    {A "a;1,5\n" A "b;2,5\n", "FAILED", "split at commas or at semicolons", "1"},
    {"sep=;\n" A "a;1,5\n" A "b;2,5\n", "2:" A "a 3:" A "b", "semicolons", NULL},
    {A "a  # old, gone\n", "1:" A "a", NULL, NULL},
    {"Link report\n" A "a,Home\n", "FAILED", "line 2 ends", NULL},
    {"Link report\n" A "a,Home\n", "2:" A "a", "column 1", "1"},
    {"1," A "x,b\n2," A "c\n3," A "x,y\n", "1:!extra-cells 2:" A "c 3:!extra-cells", "column 2", NULL},
    {"1," A "x,b\n2," A "c\n3," A "x,y\n", "1:" A "x 2:" A "c 3:" A "x", "column 2", "2"},
    {"1," A "c\n2," A "x,b c\n", "1:" A "c 2:!extra-cells", "column 2", NULL},
    {"junk,line\n" A "x,b\n" A "c\n", "2:!extra-cells 3:" A "c", "column 1", NULL},
    {"Links;March\n" A "x;id=1\n", "2:" A "x", "column 1", NULL},
    {A "a,,\n" A "b,,\n" A "x,y,,\n", "1:" A "a 2:" A "b 3:!extra-cells", "column 1", NULL},
    {A "@1,2,\"Home\"\n" A "@3,4,\"Shop\"\n", "FAILED", "the ',' before \"2\"", NULL},
    {"1\t" A "a\t\n2\t" A "b\tHome\n", "1:" A "a 2:" A "b", "split at tabs", NULL},
    {"\t\t" A "a\n\t" A "b\n", "1:" A "a 2:" A "b", NULL, NULL},
    {"Seite,Titel\n" A "a\n" A "b,Start\n" A "c;d\n", "1:!not-a-url 2:" A "a 3:!unclear-end 4:" A "c;d", NULL, NULL},
    {"Crawl of," A "a,2024\n\nurl,n\n" B ",1\n", "1:!extra-cells 4:" B, "header on line 3", NULL},
    // Rows that agree
    {A "1,200\n" A "2,404\n" A "3,200\n", "1:" A "1 2:" A "2 3:" A "3", "column 1 of a table", NULL},
    {A "a;Home\n" A "b;Shop\n" A "c;News\n", "1:" A "a 2:" A "b 3:" A "c", "semicolons", NULL},
    {A "a, Our shop\n" A "b, About us\n" A "c, Home\n", "1:" A "a 2:" A "b 3:" A "c", "column 1", NULL},
    {"1," A "a,ok\n2," A "b,ok\n3," A "c,old\n", "1:" A "a 2:" A "b 3:" A "c", "column 2", NULL},
    {A "?id=1,Home\n" A "?id=2,Shop\n" A "a.pdf,a_1.pdf\n", "1:" A "?id=1 2:" A "?id=2 3:" A "a.pdf", "column 1", NULL},
    {A "?n=1,200\n" A "?n=2,404\n" A "a,200\n" A "b,not_set\n" A "c,200\n", "1:" A "?n=1 2:" A "?n=2 3:" A "a 4:" A "b 5:" A "c", "column 1", NULL},
    {A "w_1,h_2,c/a\n" A "w_1,h_2,c/b\n" A "w_1,h_2,c/c\n", "FAILED", "cannot tell", NULL},
    {A "x,y,1\n" A "a,2\n" A "b,3\n" A "c,4\n", "1:!extra-cells 2:" A "a 3:" A "b 4:" A "c", "column 1", NULL},
    {A "a,1\n" A "b\n" A "c,3\n" A "d,4\n", "1:" A "a 2:" A "b 3:" A "c 4:" A "d", "column 1", NULL},
    {A "a\n" A "b,2\n" A "c,3\n" A "d,4\n", "1:" A "a 2:!unclear-end 3:!unclear-end 4:!unclear-end", NULL, NULL},
    {"url\n" A "b,2\n" A "c,3\n" A "d,4\n", "2:" A "b,2 3:" A "c,3 4:" A "d,4", "commas as part of a URL", NULL},
    {A "?at=1,2\n" A "?at=3,4\n" A "@5.5,6.5\n", "FAILED", "cannot tell", NULL},
    {A "w_1,h_2/a\n" A "w_1,h_2/b\n" A "w_1,h_2/c\n", "FAILED", "cannot tell", NULL},
    {A "a;id=1\n" A "b;id=2\n" A "c;id=3\n", "FAILED", "cannot tell", NULL},
    {A "Paris, Texas\n" A "Rome, Ohio\n" A "Bath,_Maine\n", "FAILED", "cannot tell", NULL},
    {A "0,1,7.html\n" A "0,1,8.html\n" A "0,1,9.html\n", "FAILED", "cannot tell", NULL},
    {A "a,b\n" A "a,b,c\n" A "a,c\n" A "b,c,d\n" A "b,d\n", "FAILED", "cannot tell", NULL},
    // A single column
    {"product_url\n" A "x,y\n", "2:" A "x,y", "line 1, with commas as part of a URL", NULL},
    {"canonical_url\n" A "x,y\n", "2:" A "x,y", "header on line 1", "1"},
    {"Image URL\n" A "\n", "2:" A, "header on line 1", NULL},
    {"URL (required)\n" A "\n", "2:" A, "header on line 1", NULL},
    {"Address\n" A "\n", "2:" A, "header on line 1", "1"},
    {"\"Address\"\n\"" A "\"\n\"Address\"\n", "2:" A, "header on line 1", NULL},
    {"# export\n\nLanding Page\n" A "\n", "4:" A, "header on line 3", NULL},
    {"loc\n" A "\n", "2:" A, "header on line 1", NULL},
    {"domain\na.example\n", "2:~a.example", "header on line 1", NULL},
    {"site\n" A "\n", "2:" A, "header on line 1", NULL},
    {"url\n" A "\nurl\n" B "\n\xef\xbb\xbfurl\nword\n", "2:" A " 4:" B " 6:!not-a-url", "header on line 1", NULL},
    {"Ziel\n" A "\nZiel\n", "2:" A, "header on line 1", "ziel"},
    {"Link report\nURL\n" A "\n", "3:" A, "header on line 2", NULL},
    {"Link report\na.example\nurl,n\n" B ",1\n", "2:~a.example 4:" B, "header on line 3", NULL},
    {"word\nsite\n" A "\n", "1:!not-a-url 2:!not-a-url 3:" A, NULL, NULL},
    {"Page not found\n" A "\n", "1:!not-a-url 2:" A, NULL, NULL},
    {"links.txt\n" A "\n", "1:!not-a-url 2:" A, NULL, NULL},
    // Plain lines in a table
    {"Source: crawler, " A "\n" A "b\n" A "c,d\n" A "c,d.example\n",
     "1:" A " 2:" A "b 3:" A "c,d 4:" A "c,d.example", "column 2", NULL},
    {"host\turl\na.example\t" A "a\n" A "b\na.example " A "c\nb.example\n#old " A "\n",
     "2:" A "a 3:" A "b 4:" A "c 5:!no-url", "column 2", NULL},
    {"name,url\nx," B "\n" A "a,\nsee " A "a,none\nhttps://a.example,none\n",
     "2:" B " 3:!no-url 4:!not-a-url 5:!not-a-url", "column 2", NULL},
    {"referrer,url\n" A "a," B "\n" A "a,none\n" A "a\n", "2:" B " 3:!not-a-url 4:!no-url", "column 2", NULL},
    {"not,a url\n" A "c\n", "1:!not-a-url 2:" A "c", NULL, NULL},
    {"name,link\n" A "c\nx," B "\n", "2:" A "c 3:" B, "column 2", NULL},
    {"Image URL,alt\n" A "a\n" A "b,Logo\n", "2:" A "a 3:" A "b", "column 1", NULL},
    // Choosing a column
    {"n,source,target\n1," A "," B "\n", "FAILED", "name or number: 2 \"source\", 3 \"target\"", NULL},
    {"old_url,new_url\n" A ",\n", "FAILED", "1 \"old_url\", 2 \"new_url\"", NULL},
    {A "," B "\n", "FAILED", "1 \"" A "\", 2 \"" B "\"", NULL},
    {"\x1b[2J,b\n" A "," B "\n", "FAILED", "1 \"?[2J\"", NULL},
    {"Title\nsource;Target\n" A ";" B "\n", "3:" B, "column 2", "target"},
    {"source,target\n" A "," B "\n", "2:" B, "column 2", "2"},
    {"n,\"to, or from\"\n1," A "\n", "2:" A, "column 2", "to, or from"},
    {A ",Home\n", "1:" A, "column 1", "1"},
    {"url\n" A "x,y\n", "2:" A "x,y", "one URL a line", "url"},
    {A "," B "\n", "1:" A "," B, NULL, "0"},
    {"name,url\nx," A "\n", "FAILED", "no column \"link\"; the columns are 1 \"name\", 2 \"url\"", "link"},
    {"name,url\nx," A "\n", "FAILED", "no column \"3\"", "3"},
    {A "\n", "FAILED", "no column \"url\"", "url"},
    // Result files
    {UNKNOWN_JSON(9) "{\"verdict\": \"dead\", \"line\": 2, \"new\": 1.5}\n" UNKNOWN_JSON(4), "9:" A " 4:" A, NULL, RECHECK},
    {"unknown\t-\ta.example\tdns\tline 7\tms 1\n", "7:~a.example", NULL, RECHECK},
    {UNKNOWN_JSON(9) "{\"line\":1", "9:" A, "line 2 is cut short", RECHECK},
    {UNKNOWN_JSON(9) "oops\n", "9:" A " FAILED", "line 2 is not a result row", RECHECK},
    {UNKNOWN_JSON(9) UNKNOWN_JSON(9), "9:" A " FAILED", "second row for line 9", RECHECK},
    {A "\n", "FAILED", "needs a result file", RECHECK},
    {UNKNOWN_JSON(9), "FAILED", "--recheck", NULL},
};
// clang-format on

typedef struct {
    check_message items;
    check_message message;
} list_reading;

static void note_item(list_reading *reading, const list_item *item) {
    const bool valid = item->fault == LIST_FAULT_NONE;
    message_add(&reading->items, " %u:%s%s%.60s", item->line, valid ? "" : "!",
                item->scheme_missing ? "~" : "",
                valid ? item->url.bytes : list_fault_name(item->fault));
}

// If `stalls`, the input never ends: this gives what came out while it was open.
static list_reading read_list(hf_span input, const char *column, size_t piece, bool stalls) {
    const bool recheck = column != NULL && strcmp(column, RECHECK) == 0;
    check_list *const list = list_new(&(list_options){recheck ? NULL : column, recheck});
    list_reading reading = {{""}, {""}};
    for (list_event event = LIST_MORE; event != LIST_END && event != LIST_FAILED;) {
        list_item item;
        event = list_next(list, &item);
        if (event == LIST_MORE && input.size > 0) {
            list_feed(list, input.bytes, span_first(input, piece).size);
            input = span_after(input, piece);
        } else if (event == LIST_MORE) {
            list_end(list);
            event = stalls ? LIST_END : event;
        } else if (event == LIST_ITEM) {
            note_item(&reading, &item);
        } else if (event != LIST_END) {
            message_set(&reading.message, "%s", list_message(list));
            message_add(&reading.items, "%s", event == LIST_FAILED ? " FAILED" : "");
        }
    }
    list_free(list);
    memmove(reading.items.text, reading.items.text + 1, strlen(reading.items.text));
    return reading;
}

START_TEST(each_form_gives_what_was_meant) {
    static const size_t pieces[] = {LIST_FEED_SIZE, 1, 7};
    const list_case *const expected = &cases[_i];
    for (size_t index = 0; index < COUNT_OF(pieces); index++) {
        const list_reading got =
            read_list(span_of(expected->input), expected->column, pieces[index], false);
        ck_assert_str_eq(got.items.text, expected->items);
        if (expected->message == NULL) {
            ck_assert_str_eq(got.message.text, "");
        } else {
            ASSERT_HAS(got.message.text, expected->message);
        }
    }
}
END_TEST

START_TEST(a_first_url_does_not_wait_for_more) {
    ck_assert_str_eq(read_list(span_of(A "\n"), NULL, 1, true).items.text, "1:" A);
    ck_assert_str_eq(read_list(span_of("url,n\r\n" A "x,y\r\n"), NULL, 1, true).items.text,
                     "2:" A "x");
    ck_assert_str_eq(read_list(span_of("Title\nn;url\n1;" A "\n"), NULL, 1, true).items.text,
                     "3:" A);
}
END_TEST

START_TEST(a_url_in_doubt_waits_for_the_rows_that_settle_it) {
    ck_assert_str_eq(read_list(span_of(A "x,y\r\n"), NULL, 1, true).items.text, "");
    ck_assert_str_eq(read_list(span_of(A "x,y\r\n" B "\r\n" B "\r\n"), NULL, 1, true).items.text,
                     "1:" A "x,y 2:" B " 3:" B);
}
END_TEST

START_TEST(utf16_without_a_mark_is_named) {
    const list_reading got = read_list((hf_span){"h\0t\0t\0p\0\n\0", 10}, NULL, 1, false);
    ck_assert_str_eq(got.items.text, "FAILED");
    ASSERT_HAS(got.message.text, "UTF-16");
}
END_TEST

START_TEST(a_long_line_is_one_invalid_item) {
    static const struct {
        const char *before;
        size_t size; // of the long line
        const char *start;
        const char *items;
    } lines[] = {
        {"", LIST_LONGEST_LINE, A, "1:" A "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx 2:" B},
        {"", LIST_LONGEST_LINE + 1, A, "1:!line-too-long 2:" B},
        {A "\r\n", (size_t)3 << 20, A, "1:" A " 2:!line-too-long 3:" B},
        {"url,n\r\n", LIST_LONGEST_LINE + 1, A, "2:!line-too-long 3:" B},
        {"url,n\r\n" A "\r\n", LIST_LONGEST_LINE, "\"", "2:" A " 3:!unclosed-quote 4:" B},
    };
    static char text[4 << 20];
    for (size_t index = 0; index < COUNT_OF(lines); index++) {
        char *const line = stpcpy(text, lines[index].before);
        memset(line, 'x', lines[index].size);
        memcpy(line, lines[index].start, strlen(lines[index].start));
        stpcpy(line + lines[index].size, "\r\n" B);
        ck_assert_str_eq(read_list(span_of(text), NULL, LIST_FEED_SIZE, false).items.text,
                         lines[index].items);
        ck_assert_str_eq(read_list(span_of(text), NULL, 999, false).items.text, lines[index].items);
    }
}
END_TEST

START_TEST(version_1_results_can_be_rechecked) {
    static const char *const names[] = {"text", "jsonl", "csv"};
    char path[64];
    snprintf(path, sizeof path, "tests/check/version-1/results.%s", names[_i]);
    ck_assert_str_eq(read_list(span_of(scratch_read(path)), RECHECK, 5, false).items.text,
                     "4:~bücher.example/a,b;=c \"d\"\\");
}
END_TEST

Suite *test_suite(void) {
    TCase *const tests = tcase_create("list");
    tcase_add_loop_test(tests, each_form_gives_what_was_meant, 0, COUNT_OF(cases));
    tcase_add_test(tests, a_first_url_does_not_wait_for_more);
    tcase_add_test(tests, a_url_in_doubt_waits_for_the_rows_that_settle_it);
    tcase_add_test(tests, utf16_without_a_mark_is_named);
    tcase_add_test(tests, a_long_line_is_one_invalid_item);
    tcase_add_loop_test(tests, version_1_results_can_be_rechecked, 0, 3);
    Suite *const suite = suite_create("check's list");
    suite_add_tcase(suite, tests);
    return suite;
}
