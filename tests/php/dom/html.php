<?php
libxml_use_internal_errors(true);
function page(string $html, int $options = LIBXML_HTML_NODEFDTD) {
    $d = new DOMDocument;
    $d->loadHTML($html, $options);
    echo $d->saveHTML(), '  ', $d->encoding, ' ', json_encode($d->textContent), "\n";
    foreach (libxml_get_errors() as $e) echo "  $e->level/$e->code $e->line $e->message";
    libxml_clear_errors();
    return $d;
}
$d = page('<p id=x>a<div>b</p><foo>&x; &nbsp &amp b &notit; &#150;&#x41 &hearts;&NotEqualTilde;</div></b><br/><i/>x', 0);
var_dump($d->nodeType, $d->getElementById('x')->textContent, $d->doctype->name, $d->saveHTML($d->getElementsByTagName('foo')[0]));
echo $d->saveXML();
page("<title>a&amp;<b></title> <p>\n<li>a<li>b<table> <tr><td>1<td>2<tr></table>");
page('<!DOCTYPE html><html> <head> <meta charset=utf-8> </head> <body> <A HREF="a b&é?x&copy=1" x="a&quot;b" x=2 checked y="" z>é</a> </body> </html> <p>x');
page('<meta http-equiv="Content-Type" content="text/html; charset=UTF-8"><p>é&euro;');
page('<?xml encoding="UTF-8"><p>é');
page('  x <b>é&#x4E2D;</b>');
page('<p>é</p><meta charset="utf-8">');
page('<!--a--><script>a<b</i><!-- <script></script> --></script><style>p>q{}</style>&<textarea><b>&lt;</textarea>');
page('<b><i>x</b>y</i><div><span>z</div><span><div></span></div>');
page('<body><body class=a><html><head>x</head></body>y');
page('<div>a</div><div>b</div>text', LIBXML_HTML_NOIMPLIED | LIBXML_HTML_NODEFDTD);
page('plain <b>x</b>', LIBXML_HTML_NOIMPLIED | LIBXML_HTML_NODEFDTD);
page('a < b <3 </> <!x> <![CDATA[c]]> <!--> <p title="unfinished');
page('<select><option selected>a<option>b</select><dl><dt>a<dd>b<dt>c</dl><svg:path d=1 /><input disabled=no value=\'"\'>');
page("<ul>\n <li>a</li>\n <li><b>b</b> <i>c</i></li>\n</ul>", LIBXML_NOBLANKS | LIBXML_HTML_NODEFDTD);
$d = page('<title>t</title><div><p>a</p><hr><span>b</span></div><pre><b>x</b><i>y</i></pre>');
$d->formatOutput = true;
echo $d->saveHTML(), $d->saveHTML($d->getElementsByTagName('div')[0]), "\n";
$d = new DOMDocument;
$d->append($d->createElement('p', 'é中'));
echo $d->saveHTML();
$d->encoding = 'UTF-8';
echo $d->saveHTML();
