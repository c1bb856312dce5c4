--TEST--
A script that does not compile, never ends or passes a limit gets a message, and the caller lives on
--FILE--
<?php
require __DIR__ . '/command.inc';
show("<?php\n\$a = ;");
show("<?php\n\nbreak;");
show("<?php\nfor (\$i = 0; ; \$i++) { \$a = 1; }");
show("<?php\ndo {} while (true);");
show("<?php\n\$a = range(1, 2_000_001);\n\$b = 1;");
show("<?php\nwhile (true) { echo str_repeat('x', 1 << 20); }");
show("<?php\nsleep(1000);");
show("<?php\nfgets(STDIN);");
echo "alive\n";
?>
--EXPECTF--
exception: syntax error, unexpected token ";" on line 2
exception: 'break' not in the 'loop' or 'switch' context on line 3
exception: stopped on line 2: the script runs %s, perhaps without end
exception: stopped on line 2: one statement ran for over 3 s, which may be an endless loop
exception: stopped on line 2: the script has over 2,000,000 live values
exception: stopped on line 2: the script prints over 256 MB
unsupported on line 2: sleep()
unsupported on line 2: %s
alive
