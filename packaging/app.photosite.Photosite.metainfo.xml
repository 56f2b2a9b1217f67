<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>app.photosite.Photosite</id>
  <name>Photosite</name>
  <summary>Demosaic, denoise and finish raw photos</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-or-later</project_license>
  <description>
    <p>
      Photosite develops every raw through a small neural network that demosaics and denoises in one step. It takes
      seconds on a plain processor, leaves no second file in your library, and uses the network only for a download
      that you ask for.
    </p>
  </description>
  <launchable type="desktop-id">photosite.desktop</launchable>
  <provides>
    <binary>photosite</binary>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
