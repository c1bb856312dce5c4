<?php

const LITERAL = ['a' => [1, 2], 'b' => 'text'];
define('NAME', str_repeat('x', 3));
define('BUILT', [range(1, 3), NAME]);
eval('$all = LITERAL; $part = LITERAL["a"]; $names = [NAME, NAME . "y"]; $inner = BUILT[0];');
eval('class Settings { const ALL = BUILT; const NAME = NAME; }');
unset($all, $part, $names);
echo count(Settings::ALL), Settings::NAME;
