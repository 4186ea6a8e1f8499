<?php
function scope() {
    $known = 1;
    ${'made' . 'up'} = 2;
    eval('$known++; $madeup++; $fromEval = eval("return \$known + \$madeup;");');
    echo extract(['known' => 9, 'new' => 4, '1st' => 0], EXTR_SKIP), json_encode(compact('known', ['new', 'fromEval']));
    global $shared;
    $shared[] = count(get_defined_vars());
}
function counter() {
    static $calls = 0;
    return ++$calls;
}
scope();
eval('$shared[] = $GLOBALS["late"] = counter() + counter();');
echo json_encode([$shared, $late]);
unset($GLOBALS['shared']);
var_dump(isset($shared));
