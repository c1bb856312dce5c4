<?php
$a = array(1, 2);
foreach ($a as &$v) {
    if ($v == 2) {
        $a[] = 3;
    }
}
foreach ($a as $k => &$v) {
    unset($a[1]);
}
unset($v);
$r = &$a;
foreach ($a as $v) {
    $a[2] = "seen";
}
unset($r);
$b = $a;
foreach ($b as $v) {
    break;
}
foreach ($b as &$v) {
}
