<?php
$document = new DOMDocument;
$doctype = '<!DOCTYPE a SYSTEM "/absent.dtd"><a/>';
foreach ([0, LIBXML_NOWARNING, LIBXML_NOERROR] as $options) {
    echo "\n-- options $options\n";
    $document->load('/absent.xml', $options);
    simplexml_load_file('/absent.xml', options: $options);
    $document->loadXML($doctype, $options | LIBXML_DTDLOAD);
    simplexml_load_string($doctype, options: $options | LIBXML_DTDLOAD);
    $document->loadXML('<!DOCTYPE a SYSTEM "http://127.0.0.1/a.dtd"><a/>', $options | LIBXML_DTDLOAD | LIBXML_NONET);
}

libxml_use_internal_errors(true);
simplexml_load_file('/absent.xml', options: LIBXML_NOWARNING);
$document->loadXML("\n<!DOCTYPE a SYSTEM '/absent.dtd' [<!ENTITY e SYSTEM '/absent.ent'>]><a>&e;</a>", LIBXML_DTDLOAD | LIBXML_NOENT);
foreach (libxml_get_errors() as $error) {
    echo "$error->level $error->code $error->line:$error->column $error->message";
}
