<?php
function local()
{
    $a = $unset;
    $b = array($unset);
    $f = function () use ($unset, &$fresh) {
    };
    $c = $b[7];
}
$a = $unset;
$b = $a;
local();
$c = &$b;
$d = null;
$e['x']['y'] = $d;
