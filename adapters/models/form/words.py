"""Everyday English words. No list of names could be complete, so we list what names are not."""

_COMMON = """
a about above actually afraid afternoon again ago ahead all allergic almost alone already alright
also always am and angry annoyed another answer anxious any anybody anyone anything anyway
appointment appt are aren't around arrived as ask asked at available aware away awesome back bad be
because been before behind being better birth birthday bit blood book booked born bot both but busy
by bye call called came can't cancel cannot care cell certain change check cheers clinic cold come
concerned confused contact cool correct correction could couldn't curious currently date dear
definitely details diabetic did didn't dizzy dob doctor does doesn't don't done dont down due dunno
during each early either else email emergency english enough er even evening ever every everyone
everything excited excuse fasting feel feeling few fine first for forget forgot free friend from
full get give given glad go goes going gone gonna got great guess guys had haha has hasn't have
haven't hello help her here hers hey hi him his hiya hm hmm hold home how howdy huh human hungry
hurry hurt husband i i'd i'll i'm i've idea if ill im in inside instead interested into is isn't it
it's its just keep kind know lab last late later leave let let's like listen lol look looking lost
lot lots madam make many maybe me mean meant might mind mine mobile moment more morning most mother
much must my myself nah name names near need needed needs nervous never next nice no nobody none
nope not nothing now num number of off oh ok okay old on once one only oops open or order orders
other our out outside over pain pardon patient people perfect ph phone please pls plz possible
pregnant pretty private probably problem question quick quite rather re ready really reason
regarding regards remember repeat report result results right running said same say says scared
scheduled second see send sent she should shouldn't sick since sir skip some somebody someone
something sorry speak speaking staff start still stop stuck such supposed sure take talk tel
telephone tell terrible test tests than thank thanks that that's thats the their them then there
there's these they thing things think this those though through thx till time tired told tonight too
totally try trying typo uh um under unable understand unknown unsure until unwell up upset urgent us
very via wait waiting wanna want wanted wants was wasn't we we're week well went were what what's
whatever whats when where which while who who's whom whose why wife with without won't work worried
would wouldn't wow wrong yeah year years yep yes yet you you're your yours yup
agent asap bloodwork brb bullshit calling checking checkup crap damn draw fuck fucking idk labs
nevermind numbr nvm omg operator person quit real ridiculous shit stupid useless writing wtf
aunt brother dad daughter father grandfather grandma grandmother grandpa mom mum partner sister
bonjour gracias hola meine numero numéro número nummer telefono teléfono téléphone und
"""
# Also names: Will Smith, Anh Do, He Wei, Nguyen Van An.
_EITHER = "an can day do good happy he long may mi mon new night so soon to will yo"
_PARTICLES = (
    "al ap ben bin bint binti da das de del della den der di dos du el ibn la le ter van von y"
)

COMMON = frozenset(_COMMON.split())
EITHER = frozenset(_EITHER.split())
PARTICLES = frozenset(_PARTICLES.split())
